import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import { type Command, type Flag, UsageError } from './command';
import type { FlagValues } from './call';

const COMMANDS: Record<string, { summary: string; load(): Promise<{ command: Command }> }> = {
  compile: { summary: 'Print compiled SQL', load: () => import('./compile') },
  parse: { summary: 'Index the whole project and count what it holds', load: () => import('./parse') },
  show: { summary: 'Run a model or a query and print its rows', load: () => import('./show') },
  lineage: { summary: 'Print what a node or column reads and feeds', load: () => import('./lineage') },
  columns: { summary: 'Print the columns of a node, with their types', load: () => import('./columns') },
  catalog: {
    summary: "Write the sources' columns to a file, for use offline",
    load: () => import('./catalog'),
  },
  source: { summary: "Print the YAML of a source for a schema's tables", load: () => import('./source') },
  plan: { summary: 'Print the statements that a build would send', load: () => import('./plan') },
  check: { summary: 'Print the problems of the project', load: () => import('./check') },
  diff: {
    summary: 'Print what differs from a git revision, and what to rebuild',
    load: () => import('./diff'),
  },
};

const COMMON_FLAGS: Record<string, Flag> = {
  'project-dir': { value: 'DIR', help: 'The project (default: the one around the working folder)' },
  'profiles-dir': { value: 'DIR', help: 'The folder that holds profiles.yml' },
  target: { value: 'NAME', help: 'The target of the profile' },
  vars: { value: 'YAML', help: 'Values for var(), as a YAML mapping' },
  'full-refresh': { help: 'Treat incremental models as if their tables were not there' },
  defer: { help: 'Read unbuilt parents from the environment of --state' },
  state: { value: 'DIR', help: 'The folder of the manifest.json to defer to' },
  'favor-state': { help: 'Defer even the parents that are built on this target' },
  dbt: { value: 'PATH', help: 'The dbt to use (default: found as in the editor)' },
  offline: { help: 'Ask the warehouse nothing' },
  'no-cache': { help: 'Neither read nor write the cache on disk' },
  json: { help: 'Print JSON' },
  help: { help: 'Print this help' },
};

/** Resolves to the exit code: 0, 1 when the project or query has an error, 2 for a wrong call. */
export async function runCli(args: readonly string[]): Promise<number> {
  try {
    return await dispatch(args);
  } catch (error) {
    process.stderr.write(`headwater: ${error instanceof Error ? error.message : String(error)}\n`);
    return error instanceof UsageError ? 2 : 1;
  }
}

async function dispatch(args: readonly string[]): Promise<number> {
  const { name, rest } = splitCommand(args);
  if (name === undefined || name === 'help') {
    if (args.includes('--version')) return print(version);
    if (name === 'help' || args.includes('--help') || args.includes('-h')) return print(overview());
    throw new UsageError(`Name a command.\n\n${overview()}`);
  }
  if (name === 'lsp') return serve(rest);
  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!entry) throw new UsageError(`There is no command "${name}".\n\n${overview()}`);
  const { command } = await entry.load();
  const flags = { ...command.flags, ...COMMON_FLAGS };
  const { values, positionals } = parseFlags(rest, flags, true);
  if (values.help) {
    return print(`Usage: headwater ${name} ${command.usage}\n\n${entry.summary}.\n\n${describeFlags(flags)}`);
  }
  const { callCommand } = await import('./call');
  return callCommand(command, values, positionals);
}

/** As in dbt, the common options may come before the command. */
function splitCommand(args: readonly string[]): { name?: string; rest: string[] } {
  const first = parseFlags(args, COMMON_FLAGS, false).tokens.find((token) => token.kind === 'positional');
  return { name: first && args[first.index], rest: args.filter((_, index) => index !== first?.index) };
}

function parseFlags(
  args: readonly string[],
  flags: Record<string, Flag>,
  strict: boolean,
): { values: FlagValues; positionals: string[]; tokens: { kind: string; index: number }[] } {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { value }]) => [
      name,
      {
        type: value ? 'string' : 'boolean',
        ...(['target', 'help'].includes(name) && { short: name[0] }),
      } as const,
    ]),
  );
  try {
    return parseArgs({ args: [...args], options, strict, allowPositionals: true, tokens: true });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

async function serve(args: readonly string[]): Promise<number> {
  if (args.includes('--help')) return print('Usage: headwater lsp --stdio [--no-cache]');
  if (!args.includes('--stdio'))
    throw new UsageError('The language server is started as "headwater lsp --stdio".');
  await import('../lsp/main');
  return 0;
}

function overview(): string {
  const commands = Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary] as const);
  return [
    'Usage: headwater COMMAND [OPTIONS]',
    columns([...commands, ['lsp --stdio', 'Start the language server']]),
    describeFlags(COMMON_FLAGS),
  ].join('\n\n');
}

function describeFlags(flags: Record<string, Flag>): string {
  return columns(Object.entries(flags).map(([name, { value, help }]) => [`--${name} ${value ?? ''}`, help]));
}

function columns(rows: readonly (readonly [string, string])[]): string {
  return rows.map(([left, right]) => `  ${left.padEnd(22)} ${right}`).join('\n');
}

function print(text: string): number {
  process.stdout.write(`${text}\n`);
  return 0;
}
