import { afterAll, beforeAll } from 'vitest';
import { temporaryFolder } from '../../../scripts/toolchain/temporary';
import { command as showCommand } from '../../../server/cli/show';
import { Files } from '../../../server/project';
import { ProjectSession, type SessionOptions } from '../../../server/workspace/session';
import { defaultSettings } from '../../../server/workspace/settings';
import { dbtPath } from '../warm';
import { projectOn } from './project';
import type { Engine } from './targets';

/** A trusted project on the engine, with the `warehouses` dbt. The caller closes it. */
export function sessionOn(
  engine: Pick<Engine, 'target' | 'env'>,
  files: Record<string, string> = {},
  options: Partial<SessionOptions> = {},
): ProjectSession {
  const root = projectOn(engine, files);
  // The drivers keep tokens in the home folder, and look there for credentials.
  const home = temporaryFolder();
  return new ProjectSession(root, new Files(), {
    settings: { ...defaultSettings, dbtPath: dbtPath('warehouses'), profilesDir: root },
    env: { ...process.env, HOME: home, USERPROFILE: home, ...engine.env },
    trusted: true,
    isOneCommand: true,
    storageDir: temporaryFolder(),
    onError(error) {
      throw error;
    },
    ...options,
  });
}

/** One session for the tests of the current `describe`, as an adapter takes seconds to load. */
export function useSession(engine: Engine, files: Record<string, string>): () => ProjectSession {
  let session: ProjectSession;
  beforeAll(() => (session = sessionOn(engine, files)).learnAdapter());
  afterAll(() => session?.close());
  return () => session;
}

/** What `headwater show --inline SQL --json` prints. */
export async function show(session: ProjectSession, sql: string, limit = 100) {
  const options: Record<string, string> = { inline: sql, limit: String(limit) };
  let printed = '';
  const logged: string[] = [];
  const code = await showCommand.run({
    session,
    names: [],
    json: true,
    fullRefresh: false,
    signal: new AbortController().signal,
    option: (name) => options[name],
    isSet: (name) => name in options,
    print: (text) => void (printed += text),
    log: (text) => void logged.push(text),
  });
  if (code !== 0) throw new Error(logged.join('\n'));
  return JSON.parse(printed) as {
    columns: { name: string; type: string }[];
    rows: unknown[][];
    truncated: boolean;
  };
}
