/** Makes random edits. After each, dbt builds only our set on one target and everything on another. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { reportOf } from '../../server/ide/changes/report';
import { isEphemeral, type Json, unique } from '../../server/project';
import type { Table } from '../../server/protocol/execute';
import { nodesOf, selectionArguments } from '../../server/runs/build/job';
import { compareData, revisionSides } from '../../server/runs/compare';
import { changesOf } from '../../server/workspace/changes';
import { openSession } from '../columns/session';
import { seeded } from '../conformance/sql/mutate';
import { runDbt, temporaryFolder, uniqueName } from '../support';
import { countsOf } from '../support/rowCounts';
import { commitAll, git } from '../support/git';
import { randomEdit } from './edits';

export interface Report {
  /** The edits after which dbt could build the project, and the others. */
  edits: number;
  broken: number;
  /** Of the broken ones, those that Headwater said would break. */
  foretold: number;
  /** The sums of the sizes of the two sets, over the edits where `state:modified+` lacked no table. */
  ours: number;
  stateModified: number;
  /** The edits after which `state:modified+` lacked a table that changed. */
  missedByState: number;
  dataComparisons: number;
  faults: string[];
}

/** The project returns to its first state after this many edits, before they wear it down. */
const EDITS_IN_A_ROW = 10;
const WITHOUT_TESTS = ['--exclude', 'resource_type:test', 'resource_type:unit_test'];

/** @param root A project that may be edited. It gets a profile with two targets of this kind. */
export async function rebuildAtRandom(
  root: string,
  target: Record<string, Json>,
  seed: string,
  count: number,
): Promise<Report> {
  const schemas = { dev: uniqueName('part'), full: uniqueName('full') };
  const [, profile] = /^profile:\s*['"]?([\w-]+)/m.exec(readFileSync(join(root, 'dbt_project.yml'), 'utf8'));
  const outputs = { dev: { ...target, schema: schemas.dev }, full: { ...target, schema: schemas.full } };
  writeFileSync(join(root, 'profiles.yml'), JSON.stringify({ [profile]: { target: 'dev', outputs } }));
  writeFileSync(join(root, '.gitignore'), 'target\nlogs\ndbt_packages\n*.duckdb*\n.user.yml\n');
  const first = await commitAll(root);
  const session = openSession(root);
  const { project, analysis } = session;
  const state = temporaryFolder();
  const { signal } = new AbortController();

  const dbt = async (...args: string[]) => {
    await session.warehouse().release();
    const finished = await runDbt(root, ['--log-level-file', 'none', ...args], { mayFail: true });
    analysis.warehouseCache.clear();
    return finished;
  };
  // dbt does not know that a source may name a seed's table.
  const buildAll = async (name: string, withSeeds: boolean) => {
    const flags = ['--full-refresh', '--target', name, '--target-path', `target/${name}`];
    if (withSeeds) await dbt('seed', ...flags);
    return dbt('run', ...flags);
  };
  const tablesOf = async (schema: string) => {
    const tables = new Map<string, Table>();
    for (const node of project
      .nodes()
      .filter((it) => ['model', 'seed'].includes(it.resourceType) && !isEphemeral(it))) {
      const sql = `select * from ${node.relationName.replace(schemas.dev, schema)}`;
      const { columns, rows } = await session
        .warehouse()
        .query(sql, { readOnly: true })
        .catch(() => ({ columns: [], rows: [] }));
      tables.set(node.id, {
        columns,
        rows: rows.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)),
      });
    }
    return tables;
  };
  const reset = async (commit: string) => {
    await git(root, 'reset', '--quiet', '--hard', commit);
    for (const file of editable) project.files.changedOnDisk(file);
  };

  const editable = unique([
    ...project
      .nodes()
      .flatMap((node) =>
        ['model', 'seed'].includes(node.resourceType) && node.packageName === project.name() ? node.file : [],
      ),
    ...project.macros().flatMap(({ file, owner }) => (owner.kind === 'root' ? file : [])),
    join(root, 'dbt_project.yml'),
  ]).sort();
  const random = seeded(seed);
  const report: Report = {
    edits: 0,
    broken: 0,
    foretold: 0,
    ours: 0,
    stateModified: 0,
    missedByState: 0,
    dataComparisons: 0,
    faults: [],
  };
  let [inARow, seedsDiffer, before] = [EDITS_IN_A_ROW, true, new Map<string, Table>()];
  for (let tries = 0; report.edits < count && tries < count * 50; tries++) {
    if (inARow >= EDITS_IN_A_ROW) {
      await reset(first);
      const { code, stdout } = await buildAll('dev', true);
      if (code !== 0) throw new Error(`The project does not build as it is:\n${stdout}`);
      cpSync(join(root, 'target/dev/manifest.json'), join(state, 'manifest.json'));
      [inARow, seedsDiffer, before] = [0, true, await tablesOf(schemas.dev)];
    }
    const file = editable[random(editable.length)];
    const edit = randomEdit(relative(root, file), readFileSync(file, 'utf8'), random, tries);
    if (!edit) continue;
    writeFileSync(file, edit.text);
    project.files.changedOnDisk(file);
    const comparison = await changesOf(session).compare({ ref: 'HEAD', signal });
    const { steps, rebuild, broken } = await reportOf(comparison, { mayAsk: false, signal });
    const isSeed = file.endsWith('.csv');
    const { code } = await buildAll('full', seedsDiffer || isSeed);
    seedsDiffer = isSeed && code !== 0;
    if (code !== 0) {
      report.broken++;
      report.foretold += Number(broken.length > 0);
      await reset('HEAD');
      continue;
    }
    const fault = (text: string) => report.faults.push(`${edit.label}: ${text}`);
    if (broken.length > 0 && broken.every(({ node }) => node?.resourceType === 'model'))
      fault(`builds, though ${broken[0].message}`);
    const expected = await tablesOf(schemas.full);

    // A hook's rows are not in a comparison of SQL, which says so.
    const compared = rebuild[random(Math.max(1, rebuild.length))];
    const names = compared ? expected.get(compared.id).columns.map(({ name }) => name) : [];
    const sharesColumn = before.get(compared?.id)?.columns.some(({ name }) => names.includes(name));
    const sides = sharesColumn && (await revisionSides(session, comparison, compared.id));
    const key =
      tries % 2 === 0 && before.get(compared?.id)?.columns[0]?.name === names[0] ? names.slice(0, 1) : [];
    const data =
      sides &&
      (await compareData(session, sides, { key }).catch((error: Error) => void fault(error.message)));
    if (data && data.plan.withoutHooks.length === 0) {
      report.dataComparisons++;
      const { rows } = countsOf(before.get(compared.id), expected.get(compared.id), key);
      if (!isDeepStrictEqual(data.diff.rows, rows))
        fault(`Compare Data of ${compared.name} gives ${JSON.stringify([data.diff.rows, rows])}`);
    }

    for (const { nodeIds, fullRefresh } of steps) {
      const selection = await selectionArguments(session, nodesOf(session, nodeIds), signal);
      await dbt(
        'build',
        ...selection,
        ...WITHOUT_TESTS,
        '--target-path',
        'target/dev',
        ...(fullRefresh ? ['--full-refresh'] : []),
      );
    }
    const built = await tablesOf(schemas.dev);
    const stale = [...expected].filter(([id, table]) => !isDeepStrictEqual(built.get(id), table));
    if (stale.length > 0) fault(`left stale ${stale.map(([id]) => id).join(', ')}`);

    const listing = [
      '--select',
      'state:modified+',
      '--state',
      state,
      '--target-path',
      'target/dev',
      '--output',
      'json',
    ];
    const { stdout } = await dbt('--quiet', 'ls', ...listing, '--output-keys', 'unique_id');
    const selected = [...expected.keys()].filter((id) => stdout.includes(`"${id}"`));
    report.edits++;
    if (
      [...expected].some(([id, table]) => !selected.includes(id) && !isDeepStrictEqual(before.get(id), table))
    )
      report.missedByState++;
    else {
      report.ours += rebuild.length;
      report.stateModified += selected.length;
    }
    cpSync(join(root, 'target/dev/manifest.json'), join(state, 'manifest.json'));
    await commitAll(root);
    [inARow, before] = [stale.length > 0 ? EDITS_IN_A_ROW : inARow + 1, built];
  }
  await session.close();
  return report;
}
