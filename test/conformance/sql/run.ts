// Usage: npm run conformance:sql -- PROJECT_DIR [--profiles-dir DIR] [--target NAME] [--vars YAML] [--dbt PATH]
//          [--seed TEXT] [--count N] [--package NAME] [--offline] [--start-trino] [--keep DIR] [--details]
// Mutates the project's SQL, and compares `headwater check` with the engine. See docs/compatibility.md.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../../scripts/toolchain/install';
import { dbtPath, startTrino } from '../../support';
import { measure, type Verdict } from './measure';
import { score } from './score';

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'profiles-dir': text,
    target: text,
    vars: text,
    dbt: text,
    seed: { ...text, default: '1' },
    count: { ...text, default: '150' },
    package: text,
    keep: text,
    offline: flag,
    'start-trino': flag,
    details: flag,
  },
});
const count = Number(values.count);
if (positionals.length !== 1 || !Number.isInteger(count)) {
  console.error('Usage: npm run conformance:sql -- PROJECT_DIR [OPTIONS]. See docs/compatibility.md.');
  process.exit(2);
}

const absolute = (path?: string) => path && resolve(process.env.INIT_CWD ?? '', path);
const [root, profilesDir, dbt, folder] = [
  positionals[0],
  values['profiles-dir'],
  values.dbt,
  values.keep,
].map(absolute);
if (!dbt) await install('dbt');
if (folder) mkdirSync(folder, { recursive: true });
const tpcds = {
  minimal: true,
  plugins: ['tpcds'],
  files: { 'catalog/tpcds.properties': 'connector.name=tpcds' },
};
const trino = values['start-trino'] ? await startTrino(tpcds) : undefined;
if (trino) process.env.TRINO_PORT = String(trino.port);
const options = {
  ...values,
  root: root!,
  profilesDir: profilesDir ?? root!,
  dbt: dbt ?? dbtPath(),
  count,
  folder,
};
const verdicts = await measure(options).finally(() => trino?.stop());
if (folder) writeFileSync(join(folder, 'verdicts.json'), JSON.stringify(verdicts, undefined, 2));

const { mutants, refused, needNoTypes, missedOffline, missedConnected, falseOffline, falseConnected } =
  score(verdicts);
const share = (part: number, whole: number) => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
const list = (title: string, some: readonly Verdict[], key: 'engine' | 'offline' | 'connected') => {
  for (const each of some)
    console.log(
      `  ${title}: ${each.file}, ${each.mutation ?? 'unmutated'}\n    ${each[key]?.replaceAll(/\s+/g, ' ').slice(0, 240)}`,
    );
};
console.log(
  `${verdicts.length - mutants.length} models and ${mutants.length} mutants. The engine refuses ${refused.length} mutants.`,
);
console.log(
  `Offline: catches ${share(needNoTypes.length - missedOffline.length, needNoTypes.length)} of those that need no types, with ${falseOffline.length} false errors.`,
);
list('false', falseOffline, 'offline');
if (values.details) list('missed', missedOffline, 'engine');
if (!values.offline) {
  const agreed = mutants.filter(({ engine, connected }) => !engine === !connected).length;
  console.log(
    `Connected: agrees on ${share(agreed, mutants.length)}, with ${falseConnected.length} false errors.`,
  );
  list('false', falseConnected, 'connected');
  if (values.details) list('missed', missedConnected, 'engine');
}
process.exit(falseOffline.length + falseConnected.length > 0 ? 1 : 0);
