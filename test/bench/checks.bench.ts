// Checks the whole of PROJECT_DIR, or of examples/shop. Target: no request waits over 100 ms meanwhile.
import { join } from 'node:path';
import { Checker } from '../../server/checks';
import { defaultSettings } from '../../server/workspace/settings';
import { Workspace } from '../../server/workspace/workspace';
import { dbtPath, repository, temporaryFolder } from '../support';

const root = process.argv[2] ?? join(repository, 'examples/shop');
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
await workspace.close();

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
