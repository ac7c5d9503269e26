import type { ColumnGraph } from '../../analysis/columns/graph';
import { queryNodeAt, sqlOffsets } from '../../analysis/columns/positions';
import type { NodeLineage } from '../../analysis/columns/resolve';
import { symbolsOf } from '../../analysis/symbols';
import { applyChanges, type TextChange } from '../../base/textChange';
import { type Syntax, walk } from '../../jinja';
import type { Node, Project } from '../../project';
import { type Cursor, type Site, siteAt } from '../semantics/site';
import { isInJinjaComment, tokensOf } from '../semantics/tokens';

export interface SqlCursor {
  lineage: NodeLineage;
  sql: string;
  offset: number;
}

/**
 * Where a cursor lands in a node's SQL. Text that the template does not output, such as trimmed white space or a
 * branch that is not taken, is rendered again in such a way that it does.
 */
export async function cursorInSql(
  graph: ColumnGraph,
  { file, offset }: Cursor,
): Promise<SqlCursor | undefined> {
  const { project } = graph;
  const node = queryNodeAt(project, file, offset);
  if (!node) return undefined;
  const lineage = await graph.lineage(node);
  const [at] = lineage.compiled ? sqlOffsets(lineage.compiled, offset) : [];
  if (at !== undefined && lineage.compiled?.sql !== undefined)
    return { lineage, sql: lineage.compiled.sql, offset: at };

  const document = symbolsOf(project).document(file);
  const site = document && siteAt(project, document, offset);
  if (site?.fragment.role !== 'code') return undefined;
  const { source } = site.fragment;
  const start = node.codeOffset ?? 0;
  const codeEnd = start + node.rawCode.length;
  if (source.slice(codeEnd, offset).trim() !== '' || isInJinjaComment(site)) return undefined;
  const end = Math.max(codeEnd, offset);
  const reading = withWrittenParents(project, node);
  for (const rewrite of [takingBranches, withoutLogic]) {
    const changes = [{ start: offset, end: offset, text: MARK }, ...rewrite(site)]
      .filter((change) => start <= change.start && change.end <= end)
      .toSorted((a, b) => a.start - b.start || a.end - b.end);
    const edited = await graph.withCode(reading, applyChanges(source.slice(0, end), changes).slice(start));
    const found = edited.compiled?.sql?.indexOf(MARK) ?? -1;
    if (found >= 0)
      return { lineage: edited, sql: edited.compiled?.sql?.replaceAll(MARK, '') ?? '', offset: found };
  }
  return undefined;
}

const MARK = 'headwater_cursor';

/** Parsing does not see a `ref` or `source` in a branch that is not taken. */
export function withWrittenParents(project: Project, node: Node): Node {
  const [refs, sources] = [[...node.refs], [...node.sources]];
  for (const { target, span: place, name, qualifier, version } of symbolsOf(project).occurrencesIn(
    node.file,
  )) {
    if (target?.kind === 'model' && target.node.id !== node.id)
      refs.push({ name, package: qualifier, version, place });
    if (target?.kind === 'table') sources.push({ source: qualifier ?? '', table: name, place });
  }
  return { ...node, refs, sources };
}

/** Replaces the condition of each `if` around the cursor with the constant that leads to it. */
function takingBranches({ fragment, offset }: Site): TextChange[] {
  const changes: TextChange[] = [];
  walk(fragment.tree, (node: Syntax.Node) => {
    if (node.typename !== 'If' || offset <= node.cond.end || offset >= node.end) return;
    const isTaken = !node.else_ || offset < node.else_.start;
    changes.push({ start: node.cond.start, end: node.cond.end, text: String(isTaken) });
  });
  return changes;
}

/**
 * Leaves only the text and the relations, for a loop that never runs, the body of a `set`, or a template that
 * fails. Every other expression becomes a name.
 */
function withoutLogic({ fragment }: Site): TextChange[] {
  const tokens = tokensOf(fragment);
  return tokens.flatMap((opener, index): TextChange[] => {
    if (!opener.type.endsWith('-start')) return [];
    let last = index + 1;
    while (last < tokens.length - 1 && !tokens[last]?.type.endsWith('-end')) last++;
    const [head, ...rest] = tokens.slice(index + 1, last);
    const callee = head?.value ?? '';
    const isRelation =
      ['ref', 'source', 'this'].includes(callee) && rest.every(({ type }) => type !== 'symbol');
    if (opener.type === 'variable-start' && isRelation) return [];
    const text = opener.type === 'variable-start' && callee !== 'config' ? '_' : ' ';
    return [{ start: opener.start, end: tokens[last]?.end ?? opener.end, text }];
  });
}
