// Repeats one slow render in a copy of the project, and reports what it read and what it gave.
import { parentPort, workerData } from 'node:worker_threads';
import type { FileContents, ListedFile } from '../base/files';
import { type CompileOptions, INLINE_FILE, inlineNode, openProject } from '../compile';
import { AnswerLink } from '../compile/answers';
import { Compilation } from '../compile/compileNode';
import { IN_PLACE, type Scheduler } from '../compile/scheduler';
import { observeWork } from '../jinja';
import { Files } from '../project';
import { keyOf, type Question } from '../warehouse/cache';
import { deferOptions } from './defer';
import {
  decode,
  encode,
  type FileRead,
  type Outcome,
  type Report,
  type Task,
  Untransferable,
} from './slowRenders/transfer';

const task = workerData as Task;
const seen = new Set<string>();
const unreported: FileRead[] = [];
const questions: Question[] = [];

class RecordingFiles extends Files {
  override contents(path: string): FileContents {
    return record('contents', path, super.contents(path));
  }

  override list(folder: string): readonly ListedFile[] {
    return record('list', folder, super.list(folder));
  }

  override folders(folder: string): readonly string[] {
    return record('folders', folder, super.folders(folder));
  }
}

function record<T>(method: FileRead['method'], path: string, result: T): T {
  if (!seen.has(method + path)) unreported.push({ method, path, result });
  seen.add(method + path);
  return result;
}

function report(outcome?: Outcome): void {
  parentPort?.postMessage({ reads: unreported.splice(0), outcome } satisfies Report);
}

/** Ends the thread. */
function finish(render: () => unknown): never {
  const startedAt = performance.now();
  const value = render();
  try {
    report({
      kind: 'rendered',
      value: encode(value),
      questions,
      milliseconds: performance.now() - startedAt,
    });
  } catch (error) {
    if (!(error instanceof Untransferable)) throw error;
    report({ kind: 'untransferable' });
  }
  process.exit();
}

const files = new RecordingFiles();
for (const [path, text] of task.buffers) files.setBuffer(path, text);
// What was read is reported early, so that an edit to any of it cancels the render.
observeWork(() => unreported.length > 0 && report());

const scheduler: Scheduler = {
  ...IN_PLACE,
  run: ({ node, part }, render) =>
    node.id === task.node.id && part === task.part ? finish(render) : render(),
};
/** The adapter's Python belongs to the main thread. */
function adapterPython(): never {
  report({ kind: 'untransferable' });
  process.exit();
}
const project = openProject(
  task.root,
  files,
  { ...task.options, adapterPython: { call: adapterPython } },
  scheduler,
);
const { id, file, rawCode } = task.node;
// A render of the index is met on the way to its node.
const node =
  file === INLINE_FILE
    ? inlineNode(project.configuration, rawCode)
    : project.nodesInFile(file).find((each) => each.id === id);

if (node && task.compile) {
  const { answers, invocation, deferSettings } = task.compile;
  const link = new AnswerLink((question) => {
    questions.push(question);
    return answers.get(keyOf(question));
  });
  const options = {
    ...(decode(task.compile.options, (each) => project.node(each)) as CompileOptions),
    ...(deferSettings && deferOptions({ project, deferSettings: () => deferSettings })),
  };
  const compilation = new Compilation(project.indexes, link, invocation, options, file === INLINE_FILE);
  finish(() => compilation.compile(node.rawCode === rawCode ? node : { ...node, rawCode }));
}
report({ kind: 'untransferable' });
