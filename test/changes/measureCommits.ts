// Usage: npm run conformance:commits -- REPOSITORY --profiles-dir DIR [--subfolder DIR] [--packages DIR] [--count N] [--from REV]
// For each recent commit, compares `headwater diff` with two runs of `dbt compile`. See docs/changes.md.
import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../scripts/toolchain/install';
import { builtCli, dbtPath, run, temporaryFolder } from '../support';
import { git } from '../support/git';
import { provideWarmDbt } from '../support/warm';

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'profiles-dir': text, subfolder: text, packages: text, count: text, from: text },
});
const absolute = (path: string) => resolve(process.env.INIT_CWD ?? '', path);
await install('dbt');
const stop = await provideWarmDbt();
const clone = temporaryFolder();
const root = join(clone, values.subfolder ?? '');
await git(clone, 'clone', '--quiet', '--shared', '--no-checkout', absolute(positionals[0]), '.');
const flags = ['--project-dir', root, '--profiles-dir', absolute(values['profiles-dir'])];
const env = { ...process.env, DO_NOT_TRACK: '1' };

/** SQL without comments and layout, by an expression that shares nothing with Headwater's tokenizer. */
const withoutLayout = (sql = '') =>
  sql.replace(/('(?:[^']|'')*')|--.*|\/\*[\s\S]*?\*\//g, '$1').replace(/('(?:[^']|'')*')|\s+/g, '$1');

/** Each node's compiled SQL and relation, by its id. Undefined if dbt cannot compile the commit. */
async function compiledAt(commit: string): Promise<Map<string, string> | undefined> {
  if (compiled.has(commit)) return compiled.get(commit);
  await checkOut(commit);
  const { code } = await run(dbtPath(), ['compile', '--no-populate-cache', ...flags], {
    env,
  });
  const { nodes, metadata } =
    code === 0 ? JSON.parse(readFileSync(join(root, 'target/manifest.json'), 'utf8')) : { nodes: {} };
  const entries = Object.entries<Record<string, string>>(nodes)
    // dbt may list a test of a missing model, and does not compile it.
    .filter(([id, node]) => isCompared(id) && node.compiled_code !== undefined)
    .map(
      ([id, node]) =>
        [
          id,
          `${id.startsWith('test.') || node.relation_name} ${withoutLayout(node.compiled_code?.replaceAll(metadata.invocation_id, ''))}`,
        ] as const,
    );
  return compiled.set(commit, code === 0 ? new Map(entries) : undefined).get(commit);
}

async function checkOut(commit: string): Promise<void> {
  // A copy of a repository may lack its largest files.
  await git(clone, 'checkout', '--quiet', '--force', commit).catch(() => undefined);
  if (values.packages) cpSync(absolute(values.packages), join(root, 'dbt_packages'), { recursive: true });
}

const isCompared = (id: string) => /^(model|snapshot|test|analysis)\./.test(id);
const compiled = new Map<string, Map<string, string> | undefined>();
const totals = { commits: 0, agreeing: 0, changedNodes: 0, notCompiled: 0 };
const history = await git(
  clone,
  'log',
  '--first-parent',
  '--format=%H',
  values.from ?? 'origin/HEAD',
  '--',
  '*.sql',
);
for (const commit of history.split('\n')) {
  if (totals.commits >= Number(values.count ?? 20)) break;
  const parent = await git(clone, 'rev-parse', `${commit}^`).catch(() => undefined);
  const after = await compiledAt(commit);
  const before = after && parent && (await compiledAt(parent));
  if (!before) {
    totals.notCompiled++;
    continue;
  }
  await checkOut(commit);
  const { stdout, stderr } = await run(
    process.execPath,
    [await builtCli(), 'diff', parent, '--json', '--dbt', dbtPath(), ...flags],
    { env },
  );
  type Change = { node: string; change: string; aspects: string[] };
  const ours = (stdout ? JSON.parse(stdout).changed : [])
    .filter(
      ({ node, change, aspects }: Change) =>
        isCompared(node) &&
        (change !== 'modified' || aspects.some((it) => it === 'sql' || it === 'relation')),
    )
    .map(({ node }: Change) => node);
  const theirs = [...new Set([...before.keys(), ...after.keys()])].filter(
    (id) => before.get(id) !== after.get(id),
  );
  const [missed, extra] = [
    theirs.filter((id) => !ours.includes(id)),
    ours.filter((id: string) => !theirs.includes(id)),
  ];
  totals.commits++;
  totals.changedNodes += theirs.length;
  totals.agreeing += Number(missed.length + extra.length === 0);
  console.log(
    commit.slice(0, 10),
    `${theirs.length} changed`,
    ...(missed.length + extra.length > 0 ? [{ missed, extra, stderr }] : []),
  );
}
await stop();
console.log(totals);
process.exit(totals.agreeing === totals.commits ? 0 : 1);
