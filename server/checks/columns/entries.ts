import { parse } from 'csv-parse/sync';
import type { ColumnGraph } from '../../analysis/columns/graph';
import { Dict, str } from '../../jinja';
import { below, dictAt, dictsAt, listAt, type Node, type Properties, textAt, unique } from '../../project';
import { columnsNamed } from '../../sql';
import type { Finding } from '../types';
import { missingIn, unknownMention } from './mentions';

/** The columns that a unit test's rows name. dbt compares them with the table's, whatever their case. */
export async function unitTestFindings(graph: ColumnGraph, test: Node): Promise<Finding[]> {
  const { project } = graph;
  const [model] = project.parents(test);
  if (!model || !test.properties || model.version !== undefined) return [];
  const { values, place } = test.properties;
  const fixtures = [
    ...dictsAt(values, 'given').map(([fixture, index]) => ({
      fixture,
      place: below(place, 'given', index, 'rows'),
      node: inputOf(textAt(fixture, 'input') ?? '', model, project.parents(model)),
    })),
    { fixture: dictAt(values, 'expect'), place: below(place, 'expect', 'rows'), node: model },
  ];
  const findings: Finding[] = [];
  for (const { fixture, place: rows, node } of fixtures) {
    const names = namesIn(fixture);
    const table = node && names.length > 0 ? await graph.table(node) : undefined;
    if (!table?.complete) continue;
    for (const name of names)
      if (columnsNamed(table.columns, name).length === 0)
        findings.push(unknownMention(project, table, name, rows));
  }
  return findings;
}

/** Among the model's parents, the one that a plain `ref` or `source` names. */
function inputOf(input: string, model: Node, parents: readonly Node[]): Node | undefined {
  if (input.trim() === 'this') return model;
  const [, call, first, second] =
    /^\s*(ref|source)\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"]\s*)?\)\s*$/.exec(input) ?? [];
  const matches = parents.filter(({ name, sourceName }) =>
    call === 'source' ? sourceName === first && name === second : !sourceName && name === (second ?? first),
  );
  return matches.length === 1 ? matches[0] : undefined;
}

function namesIn(fixture: Dict): string[] {
  const format = textAt(fixture, 'format') ?? 'dict';
  if (format === 'dict')
    return unique(
      listAt(fixture, 'rows').flatMap((row) =>
        row instanceof Dict ? row.entries().map(([key]) => str(key)) : [],
      ),
    );
  if (format !== 'csv') return [];
  const options = { to: 2, relax_quotes: true, relax_column_count: true, skip_records_with_error: true };
  const [header = [], row] = parse(textAt(fixture, 'rows') ?? '', options);
  return row ? header.filter((name) => name !== '') : [];
}

/** dbt builds nothing from a semantic model, so its mistakes show only when a metric is queried. */
export async function semanticFindings(graph: ColumnGraph, node: Node): Promise<Finding[]> {
  const { project, dialect } = graph;
  const model = project.parents(node).find(({ resourceType }) => resourceType !== 'semantic_model');
  if (!model || !node.properties) return [];
  const table = await graph.table(model);
  const findings: Finding[] = [];
  for (const { expression, place } of elementsOf(node.properties)) {
    for (const name of await missingIn(expression, table, dialect))
      findings.push(unknownMention(project, table, name, place, { severity: 'warning' }));
  }
  return findings;
}

function elementsOf({ values, place }: Properties): { expression: string; place: Properties['place'] }[] {
  return ['entities', 'dimensions', 'measures'].flatMap((section) =>
    dictsAt(values, section).flatMap(([element, index]) => {
      const key = (element.get('expr') ?? null) === null ? 'name' : 'expr';
      const expression = element.get(key);
      return typeof expression === 'string' ? { expression, place: below(place, section, index, key) } : [];
    }),
  );
}
