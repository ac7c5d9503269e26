import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import type { Analysis } from '../../../analysis';
import { digestOf } from '../../../base/cache/inputs';
import { memoize } from '../../../base/memo';
import type { Json } from '../../../project';

interface Question {
  key: string;
  answer: Promise<unknown>;
  stop: AbortController;
}

/** The last question to each script. */
const questions = memoize((_analysis: Analysis) => new Map<string, Question>());

/**
 * Calls a script's `answer` in dbt's Python. Answers are cached by installation and question. Gives undefined
 * where Python may not be run or fails, or when a newer question to the script has replaced this one.
 */
export function askPython<T>(analysis: Analysis, script: string, question: Json): Promise<T | undefined> {
  const { project } = analysis;
  const { dbt } = project.options();
  if (!dbt || !analysis.isTrusted()) return Promise.resolve(undefined);
  const input = JSON.stringify([script, question]);
  const key = `python ${digestOf(JSON.stringify([dbt.python, dbt.version, dbt.sitePackages, input]))}`;
  const last = questions(analysis).get(script);
  if (last?.key === key) return last.answer as Promise<T | undefined>;
  last?.stop.abort();

  const stop = new AbortController();
  const ask = async (): Promise<T> => {
    const { folder } = project.cache;
    const cached = await folder?.read(key);
    const text = cached ?? (await runPython(dbt.python, input, project.env(), stop.signal));
    const answer = JSON.parse(text) as T;
    if (cached === undefined && project.redact(text) === text) await folder?.write(key, text);
    return answer;
  };
  const answer = ask().catch(() => undefined);
  questions(analysis).set(script, { key, answer, stop });
  return answer;
}

/** Resolves to the last line printed, as importing dbt may print others. */
function runPython(
  python: string,
  input: string,
  env: Record<string, string>,
  signal: AbortSignal,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = {
      cwd: tmpdir(),
      env: { ...env, DO_NOT_TRACK: '1', DBT_SEND_ANONYMOUS_USAGE_STATS: 'false' },
      signal,
      timeout: TIMEOUT_MS,
      maxBuffer: MAX_ANSWER_BYTES,
      windowsHide: true,
    };
    const child = execFile(python, ['-c', BOOTSTRAP], options, (error, output) =>
      error ? reject(error) : resolve(output.trimEnd().split('\n').at(-1) ?? ''),
    );
    // A write to a Python that did not start fails too, and the callback reports that.
    child.stdin?.on('error', () => {}).end(input);
  });
}

const TIMEOUT_MS = 120_000;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

/** Drops the working folder from the import path first, and exits without unloading dbt, which is slow. */
const BOOTSTRAP = `
import sys
sys.path[:] = filter(None, sys.path)
import json, os
script, question = json.loads(sys.stdin.buffer.read())
module = {"__name__": "headwater"}
exec(script, module)
print("\\n" + json.dumps(module["answer"](question), separators=(",", ":")), flush=True)
os._exit(0)
`;
