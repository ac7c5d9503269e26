import { spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import { Checker } from '../../../server/checks';
import { Files } from '../../../server/project';
import { ProjectSession } from '../../../server/workspace/session';
import { defaultSettings } from '../../../server/workspace/settings';
import { temporaryFolder, writeFiles } from '../../../scripts/toolchain/temporary';
import type { Subject } from '../manifests';

export interface Marked {
  file: string;
  code: string;
  message: string;
  /** The text that the error underlines. */
  text: string;
}

/** `later` is an error for what `dbt parse` passes and `dbt compile` then refuses. */
export type Outcome = 'both accept' | 'both refuse' | 'later' | 'missed' | 'false error';

export interface Verdicts {
  outcome: Outcome;
  refusal: string | null;
  errors: Marked[];
}

/** Puts changes of one project to real dbt and to Headwater. It writes to the project, so give it a copy. */
export class Comparison {
  readonly session: ProjectSession;
  private readonly files = new Files();
  private readonly checker: Checker;
  private readonly python;
  private readonly answers: AsyncIterator<string>;

  constructor(private readonly subject: Subject & { dbt: string }) {
    const { root, profilesDir = root, dbt, target, vars } = subject;
    const onError = (error: unknown): never => {
      throw error;
    };
    const env = { ...process.env, DO_NOT_TRACK: '1', DBT_USE_COLORS: 'false' };
    const settings = { ...defaultSettings, dbtPath: dbt, profilesDir, vars };
    const options = {
      settings,
      env,
      target,
      trusted: true,
      offline: true,
      storageDir: temporaryFolder(),
      onError,
    };
    this.session = new ProjectSession(root, this.files, options);
    this.checker = new Checker(this.session.analysis, { onCommandLine: true, onError });
    const script = join(import.meta.dirname, 'run_dbt.py');
    const { python } = this.session.project.options().dbt!;
    this.python = spawn(python, [script], { cwd: root, env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.answers = createInterface(this.python.stdout)[Symbol.asyncIterator]();
  }

  /** Headwater gets the changes as unsaved text, on top of all that it has seen before. dbt parses afresh. */
  async compare(changes: Record<string, string>, command = ['parse']): Promise<Verdicts> {
    const errors = await this.errors(changes);
    const refusal = await this.dbt(changes, command);
    if (refusal !== null) return { outcome: errors.length > 0 ? 'both refuse' : 'missed', refusal, errors };
    if (errors.length === 0) return { outcome: 'both accept', refusal, errors };
    const paths = errors.filter(({ file }) => file !== 'dbt_project.yml').map(({ file }) => `path:${file}`);
    const selection = paths.length > 0 ? ['--select', ...new Set(paths)] : [];
    const compile = ['compile', '--no-populate-cache', ...selection];
    const later = await this.dbt(changes, compile);
    const isConfirmed = later !== null && later !== (await this.dbt({}, compile));
    return { outcome: isConfirmed ? 'later' : 'false error', refusal: later, errors };
  }

  async errors(changes: Record<string, string>): Promise<Marked[]> {
    const { project, root } = this.session;
    const paths = Object.keys(changes).map((file) => join(root, file));
    const added = Object.keys(changes).filter((file) => !existsSync(join(root, file)));
    writeFiles(root, Object.fromEntries(added.map((file) => [file, ''])));
    for (const path of paths) this.files.changedOnDisk(path);
    for (const [file, text] of Object.entries(changes)) this.files.setBuffer(join(root, file), text);
    const findings = await this.checker.all(new AbortController().signal);
    const errors = findings.flatMap(({ severity, code, message, place }) => {
      const { file, start, end } = project.locate(place);
      const text = this.files.read(file)?.slice(start, end) ?? '';
      return severity === 'error'
        ? { file: relative(root, file).replaceAll('\\', '/'), code, message, text }
        : [];
    });
    for (const path of paths) this.files.setBuffer(path, undefined);
    for (const file of added) rmSync(join(root, file));
    for (const path of paths) this.files.changedOnDisk(path);
    return errors;
  }

  async close(): Promise<void> {
    this.python.stdin.end();
    await this.session.close();
  }

  private async dbt(changes: Record<string, string>, command: string[]): Promise<string | null> {
    const { root, profilesDir = root, target, vars } = this.subject;
    const given = Object.entries({ 'profiles-dir': profilesDir, target, vars });
    const options = given.flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
    const originals = Object.keys(changes).map((file) => {
      const path = join(root, file);
      const text = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
      // The file may be a link to the original project's.
      rmSync(path, { force: true });
      return { file, text };
    });
    writeFiles(root, changes);
    this.python.stdin.write(`${JSON.stringify([...command, ...options])}\n`);
    const { value, done } = await this.answers.next();
    for (const { file, text } of originals)
      if (text === undefined) rmSync(join(root, file));
      else writeFiles(root, { [file]: text });
    if (done) throw new Error("dbt's process ended.");
    return JSON.parse(value) as string | null;
  }
}
