// From a save to the warehouse's diagnostics, on a local Trino with nothing built. Target: 1 s.
import { setTimeout as sleep } from 'node:timers/promises';
import { dbtPath, temporaryFolder, trinoUrl, writeFiles } from '../support';
import { LanguageServer } from '../support/languageServer';
import { trinoTarget } from '../support/warehouse';
import { inTurn, milliseconds, percentile, rounded } from './support/measure';

const SAVES = 20;
const WARM_UP = 5;
const DEPTH = 10;
const TABLES = ['orders', 'customer', 'nation'];
const FILE = 'models/report.sql';

const dev = { type: 'trino', ...trinoTarget(trinoUrl(), { database: 'memory', schema: 'unbuilt' }) };
const steps = Array.from({ length: DEPTH }, (_, index) => [
  `models/step_${index + 1}.sql`,
  `select *, totalprice * ${index} as share_${index} from {{ ref('step_${index}') }}`,
]);
const root = temporaryFolder({
  'dbt_project.yml': 'name: bench\nprofile: bench\n',
  'profiles.yml': JSON.stringify({ bench: { target: 'dev', outputs: { dev } } }),
  'models/sources.yml': JSON.stringify({
    sources: [{ name: 'tiny', database: 'tpch', tables: TABLES.map((name) => ({ name })) }],
  }),
  ...Object.fromEntries(
    TABLES.map((name) => [`models/stg_${name}.sql`, `select * from {{ source('tiny', '${name}') }}`]),
  ),
  'models/step_0.sql': `select o.*, n.name as nation from {{ ref('stg_orders') }} o
    join {{ ref('stg_customer') }} c on c.custkey = o.custkey join {{ ref('stg_nation') }} n on n.nationkey = c.nationkey`,
  ...Object.fromEntries(steps),
  [FILE]: 'select 1 as one',
});

const server = await LanguageServer.spawn(root, {
  trusted: true,
  settings: { dbtPath: dbtPath(), profilesDir: root },
});
await server.open(FILE);
const times = await inTurn(WARM_UP + SAVES, async (turn) => {
  const text = `select nation, missing_${turn}(totalprice) as total from {{ ref('step_${DEPTH}') }}`;
  await server.edit(FILE, text);
  writeFiles(root, { [FILE]: text });
  const time = await milliseconds(async () => {
    await server.connection.sendNotification('textDocument/didSave', {
      textDocument: { uri: server.uri(FILE) },
    });
    await server.changedOnDisk(FILE);
    const deadline = performance.now() + 60_000;
    while (!server.diagnostics(FILE).some(({ message }) => String(message).includes(`'missing_${turn}'`))) {
      if (performance.now() > deadline) throw new Error(`No diagnostic came.\n${server.output.slice(-2000)}`);
      await sleep(5);
    }
  });
  await sleep(1000);
  return time;
});
const warm = times.slice(WARM_UP);
console.log(`first save, ${DEPTH + TABLES.length + 1} ancestors to describe: ${rounded(times[0] ?? 0)} ms`);
console.log(
  `save to the warehouse's error: median ${rounded(percentile(warm, 50))} ms, p95 ${rounded(percentile(warm, 95))} ms`,
);
await server.disconnect();
