import { existsSync } from 'node:fs';
import path from 'node:path';
import { userCacheFolder } from '../base/cache/folder';
import { deferChoice } from '../analysis/defer';
import { ProjectSession } from '../workspace/session';
import { defaultSettings } from '../workspace/settings';
import { newerDbtNotice } from '../workspace/status';
import { defaultStorageDir, projectStorageDir } from '../workspace/workspace';
import { Files } from '../project';
import { type Command, UsageError } from './command';

export type FlagValues = Record<string, string | boolean | undefined>;

/** Opens the project that the flags name, runs the command on it, and leaves nothing running. */
export async function callCommand(command: Command, flags: FlagValues, names: string[]): Promise<number> {
  const session = openSession(flags);
  const abort = new AbortController();
  const interrupt = (): void => abort.abort();
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    checkOptions(session);
    const notice = newerDbtNotice(session);
    if (notice) process.stderr.write(`${notice}\n`);
    await session.learnAdapter();
    const code = await command.run({
      session,
      names,
      json: flags.json === true,
      fullRefresh: flags['full-refresh'] === true,
      signal: abort.signal,
      option: (name) => textOf(flags[name]),
      isSet: (name) => flags[name] !== undefined,
      print: (text) => process.stdout.write(`${text}\n`),
      log: (message) => process.stderr.write(`${session.project.redact(message)}\n`),
    });
    await session.project.cache.save(abort.signal);
    return code;
  } catch (error) {
    if (abort.signal.aborted) return 130;
    if (error instanceof Error) error.message = session.project.redact(error.message);
    throw error;
  } finally {
    await session.close();
  }
}

function openSession(flags: FlagValues): ProjectSession {
  const files = new Files();
  const { DBT_ENGINE_PROJECT_DIR, DBT_PROJECT_DIR } = process.env;
  const root = files.real(
    findRoot(textOf(flags['project-dir']) ?? (DBT_ENGINE_PROJECT_DIR || DBT_PROJECT_DIR)),
  );
  const dbt = textOf(flags.dbt);
  const profilesDir = textOf(flags['profiles-dir']);
  return new ProjectSession(root, files, {
    settings: {
      ...defaultSettings,
      dbtPath: dbt && existsSync(dbt) ? path.resolve(dbt) : dbt,
      profilesDir: profilesDir && path.resolve(profilesDir),
      vars: textOf(flags.vars),
      extraArguments: deferFlags(flags),
    },
    env: process.env,
    trusted: true,
    isOneCommand: true,
    cacheFolder: flags['no-cache'] ? undefined : userCacheFolder(),
    offline: flags.offline === true,
    target: textOf(flags.target),
    storageDir: projectStorageDir(defaultStorageDir(), root),
    onError: (error) => process.stderr.write(`${String(error)}\n`),
  });
}

/** As dbt's own flags, so that they combine with its environment variables as they do there. */
function deferFlags(flags: FlagValues): string[] {
  const switches = ['defer', 'favor-state'].filter((name) => flags[name] === true).map((name) => `--${name}`);
  return flags.state === undefined ? switches : [...switches, `--state=${flags.state}`];
}

function checkOptions(session: ProjectSession): void {
  const { dbt, settings, project } = session;
  const deferring = deferChoice(session.analysis);
  if (deferring && deferring.folder === undefined) throw new UsageError('--defer needs --state DIR.');
  if (dbt.kind === 'none' && settings.dbtPath) throw new UsageError(dbt.message);
  const badVars = project.configuration.problems.find(({ code }) => code === 'invalid-vars');
  if (badVars && settings.vars) throw new UsageError(badVars.message);
}

function findRoot(named: string | undefined): string {
  const start = path.resolve(named ?? '.');
  for (let folder = start; ; folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, 'dbt_project.yml'))) return folder;
    if (named) throw new UsageError(`There is no dbt_project.yml in ${start}.`);
    if (folder === path.dirname(folder)) {
      throw new UsageError(
        `There is no dbt_project.yml in ${start} or above it. Name one with --project-dir.`,
      );
    }
  }
}

function textOf(value: string | boolean | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
