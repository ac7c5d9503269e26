/** Checks each generic test by the SQL that it compiles to, since any argument of any test may name a column. */
import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import type { ColumnGraph } from '../../../analysis/columns/graph';
import { symbolsOf } from '../../../analysis/symbols';
import { eachScalar, valueAt } from '../../../base/yaml';
import type { Replacement } from '../../../checks';
import { type Node, placeOf, toJson } from '../../../project';
import { isInstalledFile } from '../../../project/ownership';
import { sameName } from '../../../sql';
import { spansInScalar } from '../../columns/mentions';
import { namesInSql, nameTokens, wordsIn } from '../../columns/words';
import { mentionEdits } from './properties';
import { queryOf } from './queries';
import type { Trial } from './trial';
import type { ColumnNames } from './types';

const BUILT_IN = ['unique', 'not_null', 'accepted_values', 'relationships'];

export async function renameInTest(trial: Trial, test: Node, names: ColumnNames): Promise<void> {
  const { project } = trial.before;
  const { oldName, tables } = names;
  const isBuiltIn = !test.test?.namespace && BUILT_IN.includes(test.test?.name ?? '');
  if (isBuiltIn && !namesColumn(test, oldName)) return;
  const allowed = await countFaults(trial.before, test, { ...names, tables: new Set() });
  const ofOtherTables = await countKept(trial.before, test, names);
  const count = async (): Promise<number> => {
    const edited = testAfter(trial, test);
    if (!edited) return Infinity;
    // In a subquery, the new name would find the outer table's column and raise no error.
    const lost = Math.max(0, ofOtherTables - (await countKept(trial.after, edited, names)));
    return lost + (await countFaults(trial.after, edited, names));
  };
  let faults = await count();
  for (const edits of argumentEdits(trial, test, names)) {
    if (faults <= allowed) break;
    const wasEdited = edits.some((edit) => trial.has(edit));
    trial[wasEdited ? 'remove' : 'add'](edits);
    const tried = await count();
    if (tried < faults) faults = tried;
    else trial[wasEdited ? 'add' : 'remove'](edits);
  }
  const place = project.locate(placeOf(test));
  if (faults > allowed)
    return trial.warn(place, l10n.t("This test does not find its column after '{0}' is renamed.", oldName));
  const edited = testAfter(trial, test);
  const { compiled } = await trial.before.testLineage(test);
  const isUnseen = !isBuiltIn && (compiled?.sql === undefined || compiled.asksWarehouse);
  const readsOthers = project.parents(test).some(({ id }) => !tables.has(id));
  if (isUnseen && (readsOthers || (edited && namesColumn(edited, oldName))))
    trial.warn(
      place,
      l10n.t("The SQL of this test is known only when it runs, and may still need '{0}'.", oldName),
    );
}

function namesColumn({ test, config }: Node, name: string): boolean {
  const values = (test?.kwargs.entries() ?? []).flatMap(([key, value]) => (key === 'model' ? [] : [value]));
  return (
    wordsIn(
      JSON.stringify(toJson([...values, config.get('where') ?? null])).replaceAll(/\\[nrt]/g, ' '),
      name,
    ).length > 0
  );
}

/** A test's id holds its arguments, so it is found again by its place. */
function testAfter({ after }: Trial, test: Node): Node | undefined {
  return after.project
    .nodesInFile(test.file)
    .find(
      (it) => it.test?.attachedTo === test.test?.attachedTo && isDeepStrictEqual(placeOf(it), placeOf(test)),
    );
}

/** The uses of either name that find no column, or that look for the old one in a renamed table. */
async function countFaults(
  graph: ColumnGraph,
  test: Node,
  { oldName, newName, tables }: ColumnNames,
): Promise<number> {
  const query = await queryOf(await graph.testLineage(test));
  if (!query) return Number.MAX_SAFE_INTEGER;
  const { references, parseError } = query.analysis;
  const isStale = (name: string, table = ''): boolean => tables.has(table) && !sameName(name, newName);
  const faults = references.filter(
    ({ name, status, column }) =>
      (sameName(name, oldName) || sameName(name, newName)) &&
      (status === 'missing' || status === 'ambiguous' || (!column.definition && isStale(name, column.table))),
  );
  const isRead = (index: number): boolean =>
    references.some(({ range }) => range.start === query.code.range(index).start);
  const unread =
    parseError && tables.size > 0 ? nameTokens(query.code, oldName).filter((index) => !isRead(index)) : [];
  return faults.length + unread.length;
}

/** The uses of the old name that mean a column of a table which is not renamed. */
async function countKept(graph: ColumnGraph, test: Node, { oldName, tables }: ColumnNames): Promise<number> {
  const references = (await queryOf(await graph.testLineage(test)))?.analysis.references ?? [];
  return references.filter(
    ({ name, column: { table } }) => sameName(name, oldName) && table !== undefined && !tables.has(table),
  ).length;
}

/** For each string of the test's entry that holds the name, the edits that would rename it there. */
function argumentEdits(
  { before: { project, dialect } }: Trial,
  test: Node,
  names: ColumnNames,
): Replacement[][] {
  const document = isInstalledFile(project, test.file) ? undefined : symbolsOf(project).document(test.file);
  const found: Replacement[][] = [];
  if (!document || !test.properties) return found;
  eachScalar(valueAt(document.yaml, ...test.properties.place.path), (scalar) => {
    const spans = spansInScalar(document, scalar, namesInSql(scalar.value, names.oldName, dialect));
    if (spans.length > 0)
      found.push(mentionEdits(project, { spans, owners: [], form: 'sql', yaml: { scalar } }, names));
  });
  return found;
}
