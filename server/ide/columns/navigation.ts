import type { Node, Span } from '../../project';
import { type Column, CONSTANT, findColumn, type Range, sameName } from '../../sql';
import type { NodeLineage, ResolvedNode } from '../../analysis/columns/resolve';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { spanOf, startOfCode } from '../../analysis/columns/positions';
import type { Cursor } from '../semantics/site';
import { isInsideTag } from '../semantics/tokens';
import { columnMentions, configMentions, type MentionedColumn, mentionedColumnAt } from './mentions';
import { isOutput, symbolAt } from './symbols';
import type { ColumnId } from '../../analysis/columns/types';

/** Where the column, CTE or table alias under the cursor is made. */
export async function definitionAt(
  graph: ColumnGraph,
  cursor: Cursor,
): Promise<{ origin: Span; target: Span } | undefined> {
  const symbol = await symbolAt(graph, cursor);
  if (!symbol) return undefined;
  const target =
    symbol.kind === 'relation'
      ? spanIn(graph, symbol.model, symbol.reference.definition)
      : await placeOf(graph, symbol.model, symbol.column, new Set());
  return target && { origin: symbol.span, target };
}

/** The uses in this model, in every model downstream that the column reaches under its name, and in their YAML. */
export async function referencesAt(
  graph: ColumnGraph,
  cursor: Cursor,
  withDefinition: boolean,
): Promise<Span[]> {
  const mentioned = await mentionedColumnAt(graph, cursor);
  if (mentioned) return referencesToOutput(graph, mentioned, withDefinition);
  const symbol = isInsideTag(graph.project, cursor) ? undefined : await symbolAt(graph, cursor);
  if (!symbol) return [];
  const { model } = symbol;
  const { analysis } = model;
  const own = (ranges: readonly (Range | undefined)[]): Span[] =>
    ranges.flatMap((range) => (range && spanIn(graph, model, range)) ?? []);
  if (symbol.kind === 'relation') {
    const { definition } = symbol.reference;
    const uses =
      analysis?.relationReferences.filter((use) => use.definition.start === definition.start) ?? [];
    return distinct(own([withDefinition ? definition : undefined, ...uses.map((use) => use.range)]));
  }
  const column = symbol.made ?? symbol.column;
  if (column.table !== undefined) {
    const uses = await usesDownstream(graph, { node: column.table, column: column.name });
    const definition = withDefinition ? await placeOf(graph, model, column, new Set()) : undefined;
    return distinct([...(definition ? [definition] : []), ...uses]);
  }
  const { ranges, carriers } = usesWithin(model, (used) => isSame(used, column), column.name);
  const reachesOutput = [column, ...carriers].some((each) => isOutput(model, each));
  const downstream = reachesOutput
    ? await usesDownstream(graph, { node: model.node.id, column: column.name })
    : [];
  return distinct([...own([withDefinition ? column.definition : undefined, ...ranges]), ...downstream]);
}

async function referencesToOutput(
  graph: ColumnGraph,
  { node, name }: MentionedColumn,
  withDefinition: boolean,
): Promise<Span[]> {
  const definition = withDefinition ? await placeWithin(graph, node, name) : undefined;
  const uses = await usesDownstream(graph, { node: node.id, column: name });
  return distinct([...(definition ? [definition] : []), ...uses]);
}

/** Where a node's own file makes one of its columns. One that only passes through a `*` has no such place. */
export async function placeWithin(graph: ColumnGraph, node: Node, name: string): Promise<Span | undefined> {
  const model = await graph.lineage(node);
  if (!model.query) return placeOf(graph, model, { name, table: node.id, value: CONSTANT }, new Set());
  const definition = findColumn(model.query.built, name)?.column.definition;
  return definition && spanIn(graph, model, definition);
}

async function placeOf(
  graph: ColumnGraph,
  model: NodeLineage,
  column: Column,
  seen: Set<string>,
): Promise<Span | undefined> {
  if (column.definition) return spanIn(graph, model, column.definition);
  if (column.table === undefined || seen.has(column.table)) return undefined;
  const owner = await graph.lineageOf(column.table);
  if (!owner) return undefined;
  const header = owner.seed?.find(({ name }) => sameName(name, column.name));
  if (header) return { file: owner.node.file, ...header.range };
  const inner = owner.query && findColumn(owner.query.built, column.name)?.column;
  const made = inner && (await placeOf(graph, owner, inner, seen.add(column.table)));
  if (made) return made;
  const ownEntry = owner.query ? undefined : owner.node.properties?.place;
  const place = owner.documented.get(column.name.toLowerCase())?.place ?? ownEntry;
  return place ? graph.project.locate(place) : startOfCode(owner.node);
}

async function usesDownstream(graph: ColumnGraph, start: ColumnId): Promise<Span[]> {
  const spans: Span[] = [];
  const providers = new Set([start.node]);
  for (const id of providers) {
    const provider = graph.project.node(id);
    const isTheirs = (column: Column): boolean => column.table === id && sameName(column.name, start.column);
    for (const reader of provider ? await graph.readersOf(provider) : []) {
      if (mentions(reader, start.column)) {
        const { ranges } = usesWithin(await graph.resolve(reader.node), isTheirs, start.column);
        spans.push(...ranges.flatMap((range) => spanIn(graph, reader, range) ?? []));
      }
      const inputs =
        (reader.query && findColumn(reader.query.built, start.column)?.column.value.inputs) ?? [];
      const isCopied = inputs.some(
        (input) => input.kind === 'copy' && input.table === id && sameName(input.column, start.column),
      );
      if (isCopied) providers.add(reader.node.id);
    }
  }
  const outsideSql = (await columnMentions(graph, start.column)).filter(({ owners }) =>
    owners.some(({ id }) => providers.has(id)),
  );
  const inConfig = [...providers].flatMap((id) => {
    const provider = graph.project.node(id);
    return provider ? configMentions(graph, provider, start.column) : [];
  });
  return [...spans, ...[...inConfig, ...outsideSql].flatMap((mention) => mention.spans)];
}

/** Whether the SQL may name the column. A name with quotes is escaped in SQL, so it always may. */
function mentions({ compiled }: NodeLineage, name: string): boolean {
  return /["`\\]/.test(name) || !!compiled?.sql?.toLowerCase().includes(name.toLowerCase());
}

/** The uses of a column, and of the `carriers`: the select items that pass it on under its name. */
function usesWithin(
  model: ResolvedNode,
  isWanted: (column: Column) => boolean,
  name: string,
): { ranges: Range[]; carriers: Column[] } {
  const { references = [], definitions = [] } = model.analysis ?? {};
  const ranges: Range[] = [];
  const carriers: Column[] = [];
  for (const { column, range } of references) {
    if (!isWanted(column) && !carriers.some((carrier) => isSame(carrier, column))) continue;
    ranges.push(range);
    const passesOn = (made: Column): boolean =>
      made.value === column.value &&
      sameName(made.name, name) &&
      made.item !== undefined &&
      made.item.start <= range.start &&
      range.end <= made.item.end;
    carriers.push(...definitions.filter(passesOn));
  }
  return { ranges, carriers };
}

function isSame(a: Column, b: Column): boolean {
  return a.definition !== undefined && a.definition.start === b.definition?.start;
}

function spanIn(graph: ColumnGraph, { compiled }: NodeLineage, range: Range): Span | undefined {
  return compiled && spanOf(graph.project, compiled, range);
}

/** Removes duplicate spans, which a loop in the template produces. */
function distinct(spans: readonly Span[]): Span[] {
  return [...new Map(spans.map((span) => [`${span.start}:${span.file}`, span])).values()];
}
