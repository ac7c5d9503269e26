// A template that calls `run_query` 100 times in a loop, on DuckDB, once the adapter has started.
import { prepareQuery } from '../../server/runs/execute';
import { defaultSettings } from '../../server/workspace/settings';
import { Workspace } from '../../server/workspace/workspace';
import { builtShop, dbtPath, temporaryFolder } from '../support';
import { inTurn, milliseconds, percentile, rounded } from './support/measure';

const QUERIES = 100;
const ROUNDS = 3;

// With a PROJECT_DIR, the other benchmarks measure that project instead.
if (!process.argv[2]) {
  const path = await builtShop();
  const workspace = new Workspace({ env: process.env, onError: console.error });
  workspace.storageDir = temporaryFolder();
  await workspace.configure([{ path, settings: { ...defaultSettings, dbtPath: dbtPath() } }], true);
  const session = workspace.sessionFor(path)!;
  await session.warehouse().query('select 1');

  // Each round asks questions of its own, so that no answer is reused.
  const times = await inTurn(ROUNDS, (round) =>
    milliseconds(async () => {
      const template = `select {% for i in range(${QUERIES}) %}
        {{ run_query('select ' ~ i ~ ', ${round} from ' ~ ref('orders') ~ ' limit 1')[0][0] }},{% endfor %} 0`;
      const { sql } = await prepareQuery(session, { kind: 'inline', template });
      if (!sql.endsWith(`${QUERIES - 1}, 0`)) throw new Error(`The loop gave ${sql}`);
    }),
  );
  console.table({
    [`${QUERIES} run_query calls in a loop, on DuckDB`]: { 'median ms': rounded(percentile(times, 50)) },
  });
  await workspace.close();
}
