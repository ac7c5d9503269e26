// Edit to compiled SQL, and what Execute SQL adds to the warehouse's own time, on both examples.
import { prepareQuery, runQuery } from '../../server/runs/execute';
import type { ProjectSession } from '../../server/workspace/session';
import { defaultSettings } from '../../server/workspace/settings';
import { Workspace } from '../../server/workspace/workspace';
import { builtShop, dbtPath, queryTrino, runDbt, temporaryFolder, treasureData } from '../support';

const EDITS = 100;
const QUERIES = 20;
const WARM_UP = 3;

// With a PROJECT_DIR, the other benchmarks measure that project instead.
if (!process.argv[2]) {
  const shop = await builtShop();
  const treasure = (await treasureData()).root;
  await runDbt(treasure, ['seed']);

  const workspace = new Workspace({ env: process.env, onError: console.error });
  workspace.storageDir = temporaryFolder();
  const settings = { ...defaultSettings, dbtPath: dbtPath() };
  await workspace.configure(
    [shop, treasure].map((path) => ({ path, settings })),
    true,
  );
  const [onDuckdb, onTrino] = [workspace.sessionFor(shop)!, workspace.sessionFor(treasure)!];

  console.table({
    'Edit to compiled SQL, shop': summary(await timeEdits(workspace, onDuckdb), 10),
    'Edit to compiled SQL, treasure-data': summary(await timeEdits(workspace, onTrino), 10),
    "Execute SQL, beyond Trino's own time": summary(
      await timeQueries(onTrino, 'daily_payments', trinoTime),
      50,
    ),
    'Execute SQL on DuckDB, all of it': summary(await timeQueries(onDuckdb, 'orders', async () => 0), 300),
  });
  await workspace.close();
}

/** Types a comment at the end of each model, one key at a time. */
async function timeEdits(
  workspace: Workspace,
  { analysis: { project, compiler } }: ProjectSession,
): Promise<number[]> {
  await project.index();
  const times = [];
  for (const { id, file } of project.nodes().filter((node) => node.resourceType === 'model')) {
    await compiler.compileAsking(project.node(id)!);
    const text = workspace.files.read(file);
    for (let edit = 1; edit <= EDITS; edit++) {
      const typed = `-- ${'x'.repeat(edit)}`;
      const startedAt = performance.now();
      workspace.setBuffer(file, text + typed);
      const { sql } = compiler.compile(project.nodesInFile(file)[0]);
      times.push(performance.now() - startedAt);
      if (!sql?.endsWith(typed)) throw new Error(`${id} did not follow an edit.`);
    }
    workspace.setBuffer(file, undefined);
  }
  return times;
}

/** From the request to the last row, compiling included. */
async function timeQueries(
  session: ProjectSession,
  model: string,
  ownTime: (queryId?: string) => Promise<number>,
): Promise<number[]> {
  const [node] = session.project.nodesNamed(model);
  const times = [];
  for (let query = 0; query < WARM_UP + QUERIES; query++) {
    const startedAt = performance.now();
    const { rows, queryId } = await runQuery(await prepareQuery(session, { kind: 'node', node }), {
      limit: 500,
    });
    const elapsed = performance.now() - startedAt;
    if (rows.length === 0) throw new Error(`${model} gave no rows.`);
    times.push(elapsed - (await ownTime(queryId)));
  }
  return times.slice(WARM_UP);
}

async function trinoTime(queryId?: string): Promise<number> {
  const [[milliseconds]] = await queryTrino(
    `select date_diff('millisecond', created, "end") from system.runtime.queries where query_id = '${queryId}'`,
  );
  return Number(milliseconds);
}

function summary(times: number[], target: number) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(2));
  return { runs: times.length, 'median ms': at(0.5), 'p95 ms': at(0.95), 'target ms': target };
}
