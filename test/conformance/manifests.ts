import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dbtPath } from '../../scripts/toolchain/paths';
import { run } from '../../scripts/toolchain/processes';
import { builtCli } from '../support/cli';

export interface Subject {
  root: string;
  profilesDir?: string;
  target?: string;
  vars?: string;
  /** The dbt executable. */
  dbt?: string;
  /** Neither tool may connect. */
  offline?: boolean;
  /** Compare what parsing gives, and no SQL. */
  parseOnly?: boolean;
  env?: Record<string, string>;
}

export interface Entry {
  resource_type: string;
  relation_name?: string | null;
  compiled_code?: string | null;
  depends_on?: { nodes?: string[] };
  config?: Record<string, unknown>;
  error?: string;
  held_back?: string[];
  unanswered?: string[];
}

/** Every enabled node, by its unique id. */
export type Entries = Record<string, Entry>;

/** Compiles with real dbt into `folder`, unless a manifest is there already. */
export async function entriesOfDbt(subject: Subject, folder: string): Promise<Entries> {
  const file = join(folder, 'manifest.json');
  if (!existsSync(file)) {
    // dbt 1.4 takes its log folder only before the subcommand, or from the environment.
    const options = processOptions({ ...subject, env: { DBT_LOG_PATH: folder, ...subject.env } });
    const offline = subject.offline ? ['--no-populate-cache', '--no-introspect'] : [];
    const command = subject.parseOnly ? ['parse'] : ['compile', ...offline];
    const paths = ['--target-path', folder];
    const args = ['--no-partial-parse', ...command, ...commonFlags(subject), ...paths];
    const { code, stdout, stderr } = await run(subject.dbt ?? dbtPath(), args, options);
    if (code !== 0) throw new Error(`dbt failed:\n${stdout.slice(-4000)}${stderr.slice(-4000)}`);
  }
  const entries = Object.entries(allSections(JSON.parse(readFileSync(file, 'utf8'))));
  // The test of a disabled model stays among the nodes, switched off.
  return Object.fromEntries(entries.filter(([, entry]) => entry.config?.enabled !== false));
}

/** What the `headwater` command says, as a user's script would read it. */
export async function entriesOfHeadwater(subject: Subject): Promise<{ entries: Entries; errors: string[] }> {
  const flags = ['--json', '--no-cache', '--dbt', subject.dbt ?? dbtPath(), ...commonFlags(subject)];
  if (subject.offline) flags.push('--offline');
  const ask = async (command: string) => {
    const args = [await builtCli(), command, ...flags];
    const { stdout, stderr } = await run(process.execPath, args, processOptions(subject));
    if (!stdout) throw new Error(`headwater ${command} failed:\n${stderr}`);
    return JSON.parse(stdout);
  };
  const [parsed, compiled] = [await ask('parse'), subject.parseOnly ? {} : await ask('compile')];
  return { entries: { ...allSections(parsed), ...compiled.nodes }, errors: parsed.errors };
}

const SECTIONS = 'nodes sources exposures metrics semantic_models saved_queries unit_tests functions';

function allSections(manifest: Record<string, Entries | undefined>): Entries {
  return Object.assign({}, ...SECTIONS.split(' ').map((section) => manifest[section]));
}

function commonFlags({ root, profilesDir = root, target, vars }: Subject): string[] {
  return [
    '--profiles-dir',
    profilesDir,
    ...(target ? ['--target', target] : []),
    ...(vars ? ['--vars', vars] : []),
  ];
}

function processOptions({ root, env }: Subject) {
  return { cwd: root, env: { ...process.env, DO_NOT_TRACK: '1', DBT_USE_COLORS: 'false', ...env } };
}
