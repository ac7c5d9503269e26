// Checks the whole of PROJECT_DIR, or of examples/shop. Target: no request waits over 100 ms meanwhile.
// Then types into its models. Target: offline diagnostics follow a key within 100 ms at p95.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Checker } from '../../server/checks';
import { CheckWatcher } from '../../server/workspace/checkWatcher';
import { defaultSettings } from '../../server/workspace/settings';
import { Workspace } from '../../server/workspace/workspace';
import { dbtPath, repository, temporaryFolder } from '../support';

const root = process.argv[2] ?? join(repository, 'examples/shop');
const [MODELS_TYPED_IN, KEYS_IN_EACH, BETWEEN_KEYS_MS, GIVE_UP_MS] = [20, 10, 100, 5000];
const signal = new AbortController().signal;
const workspace = new Workspace({ env: process.env, onError: console.error });
workspace.storageDir = temporaryFolder();
const path = workspace.files.real(root);
await workspace.configure([{ path, settings: { ...defaultSettings, dbtPath: dbtPath() } }], true);
const session = workspace.sessionFor(path)!;
const { project } = session;
const checker = new Checker(session.analysis, { onError: console.error });

await measure('indexing', () => project.index({ signal }));
await measure('the first check', () => checker.all(signal));
const { file } = project.nodes().find(({ resourceType }) => resourceType === 'model')!;
workspace.setBuffer(file, `${workspace.files.read(file)}\n-- edited`);
await measure('a check after an edit', () => checker.all(signal));
await measure('the SQL of every node', () =>
  checker.inDepth(project.nodes(), { mayAsk: false, signal }, true),
);
await typeIntoModels();
await workspace.close();

/** Each key adds or removes a stray `)`, and the time runs until the file's findings show that. */
async function typeIntoModels(): Promise<void> {
  const models = project
    .nodes()
    .filter(
      ({ resourceType, language, packageName }) =>
        resourceType === 'model' && language === 'sql' && packageName === project.name(),
    );
  let open = '';
  let onReport = (_isMarked: boolean): void => {};
  new CheckWatcher(session, {
    openFiles: () => (open ? [open] : []),
    report: (reported, findings) =>
      reported === open && onReport(findings.some(({ code }) => code === 'sql-syntax')),
    index: (stop) => project.index({ signal: stop }),
    onError: console.error,
  });
  const times: number[] = [];
  const step = Math.ceil(models.length / MODELS_TYPED_IN);
  for (const model of models.filter((_, index) => index % step === 0)) {
    // Nothing is marked in SQL that rests on the warehouse's answers.
    if (session.analysis.compiler.compile(model).asksWarehouse) continue;
    open = model.file;
    const text = workspace.files.read(open)!;
    for (let key = 0; key < KEYS_IN_EACH; key++) {
      const isBroken = key % 2 === 0;
      const shown = new Promise<void>(
        (resolve) => (onReport = (isMarked) => isMarked === isBroken && resolve()),
      );
      const start = performance.now();
      // The spaces make each text new, so that no parse is found in the cache.
      workspace.setBuffer(open, `${text}\n${isBroken ? ')' : ''}${' '.repeat(key)}--`);
      await Promise.race([shown, sleep(GIVE_UP_MS, undefined, { ref: false })]);
      times.push(performance.now() - start);
      await sleep(BETWEEN_KEYS_MS);
    }
    workspace.setBuffer(open, undefined);
  }
  times.sort((a, b) => a - b);
  const [median, p95] = [0.5, 0.95].map((share) => times[Math.floor(times.length * share)]!.toFixed(0));
  console.log(
    `from a key to offline diagnostics: median ${median} ms, p95 ${p95} ms, of ${times.length} keys`,
  );
}

/** A request is read at the next turn of the event loop, so the longest turn is the longest wait. */
async function measure(title: string, work: () => Promise<unknown>): Promise<void> {
  const turns: number[] = [];
  let last = performance.now();
  const tick = () => {
    turns.push(performance.now() - last);
    last = performance.now();
    next = setImmediate(tick);
  };
  let next = setImmediate(tick);
  await work();
  clearImmediate(next);
  turns.push(performance.now() - last);
  const [total, longest] = [turns.reduce((a, b) => a + b), turns.reduce((a, b) => Math.max(a, b))];
  const slow = turns.filter((ms) => ms > 100).length;
  console.log(`${title}: ${total.toFixed(0)} ms; longest wait ${longest.toFixed(0)} ms, ${slow} over 100 ms`);
}
