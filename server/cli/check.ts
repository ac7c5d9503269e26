import path from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { usableCatalog } from '../analysis/columns/catalogFile';
import { outdatedCatalogFindings } from '../checks/rules/catalog';
import { Checker, type Finding } from '../checks';
import { uncheckedNodes, type UncheckedNodes, warehouseFindings } from '../checks/rules/warehouse';
import { isRepeat } from '../checks/secondOpinion';
import { dottedName, groupBy, isCompilable, type Project } from '../project';
import { WarehouseError } from '../warehouse';
import { type Call, type Command, UsageError } from './command';

export const command: Command = {
  usage: '[--ignore CODES] [--warn-error]',
  flags: {
    ignore: { value: 'CODES', help: 'Leave out the diagnostics with these codes, separated by commas' },
    'warn-error': { help: 'Exit with 1 for a warning too' },
  },
  run,
};

interface Row extends Pick<Finding, 'code' | 'severity' | 'message'> {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

async function run(call: Call): Promise<number> {
  if (call.names.length > 0) throw new UsageError('check takes no names: it reads the whole project.');
  const { session, signal } = call;
  const { project } = session;
  const ignored = (call.option('ignore') ?? '').split(',').map((code) => code.trim());
  const faults = new Set<string>();
  const checker = new Checker(session.analysis, {
    onCommandLine: true,
    ignored,
    onError: (error) => faults.add(String(error)),
  });
  const isOnline = !call.isSet('offline') && !project.configuration.fatalProblem;
  const outage = isOnline ? await askWarehouse(call) : undefined;
  const mayAsk = isOnline && outage === undefined;
  const findings = await checker.everything({ mayAsk, signal });

  const nodes = isOnline ? project.nodes() : [];
  const isShown = ({ code }: Finding): boolean => !ignored.includes(code);
  const offline = findings.filter(isShown);
  const verdicts = [
    ...warehouseFindings(session.analysis, nodes),
    ...outdatedCatalogFindings(session.analysis),
  ].filter(isShown);
  const rows = toRows(project, [...offline, ...withoutRepeats(project, verdicts, offline)]);
  const unchecked = uncheckedNodes(session.analysis, nodes, whyNotAsked(call, outage));
  const skipped = unchecked.flatMap(({ reason, nodes: among }) =>
    among.map(({ id }) => ({ node: id, reason: project.redact(reason) })),
  );
  if (call.json)
    call.print(JSON.stringify({ diagnostics: rows, ...(isOnline && { unchecked: skipped }) }, undefined, 2));
  else for (const row of rows) call.print(describe(row));
  const repeatsAdvice = outage?.includes('pip install') && rows.some(({ code }) => code === 'missing-dbt');
  if (outage && !repeatsAdvice)
    call.log(`The warehouse cannot be reached, so the project is checked without it. ${outage}`);
  for (const fault of faults) call.log(`A check could not be completed: ${fault}`);
  if (unchecked.length > 0) call.log(describeUnchecked(unchecked));
  call.log(summarize(rows));
  const failing = call.isSet('warn-error') ? ['error', 'warning'] : ['error'];
  return rows.some(({ severity }) => failing.includes(severity)) ? 1 : 0;
}

/** Fetches what the templates ask for, and has each node described. Resolves to the reason if the warehouse cannot be reached. */
async function askWarehouse({ session, signal }: Call): Promise<string | undefined> {
  const { project, compiler, describer, columns, warehouseCache } = session.analysis;
  await project.index({ signal });
  for (const node of project.nodes().filter(isCompilable)) {
    if (compiler.compile(node).unanswered.length === 0) continue;
    const { problem } = await compiler.compileAsking(node, { signal });
    if (problem?.code === 'warehouse-unavailable') return problem.message;
  }
  try {
    await describer.describe(project.nodes(), signal);
    const sources = project.nodes().filter(({ resourceType }) => resourceType === 'source');
    if (usableCatalog(project)) await columns.catalog.require(sources, warehouseCache.freshness(), signal);
  } catch (error) {
    if (error instanceof WarehouseError) return error.message;
    throw error;
  }
  return undefined;
}

function whyNotAsked({ session }: Call, outage: string | undefined): string | undefined {
  const { describing, title } = session.project.configuration.adapter;
  if (!describing) return `Headwater cannot have ${title} describe a query`;
  return outage === undefined ? undefined : 'the warehouse cannot be reached';
}

function withoutRepeats(
  project: Project,
  verdicts: readonly Finding[],
  offline: readonly Finding[],
): Finding[] {
  const errors = groupBy(
    toRows(
      project,
      offline.filter(({ severity }) => severity === 'error'),
    ),
    ({ file }) => file,
  );
  return verdicts.filter(
    (finding) => !toRows(project, [finding]).some((row) => isRepeat(row, errors.get(row.file) ?? [])),
  );
}

function describeUnchecked(groups: readonly UncheckedNodes[]): string {
  const total = groups.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const lines = groups.map(({ reason, nodes }) => {
    const names = nodes.slice(0, NAMES_SHOWN).map(dottedName).join(', ');
    return `  ${nodes.length} because ${reason}: ${names}${nodes.length > NAMES_SHOWN ? ', …' : ''}`;
  });
  return [`The warehouse did not check ${total} ${total === 1 ? 'node' : 'nodes'} in full:`, ...lines].join(
    '\n',
  );
}

const NAMES_SHOWN = 3;

/** In the order of the files and their lines. */
function toRows(project: Project, findings: readonly Finding[]): Row[] {
  const rows = [...groupBy(findings, ({ place }) => place.file)].flatMap(([file, inFile]) => {
    const lines = TextDocument.create('', '', 0, project.files.read(file) ?? '');
    return inFile.map(({ place, code, severity, message }): Row => {
      const span = project.locate(place);
      const [start, end] = [lines.positionAt(span.start), lines.positionAt(span.end)];
      return {
        file: path.relative(project.root, file).replaceAll(path.sep, '/'),
        line: start.line + 1,
        column: start.character + 1,
        endLine: end.line + 1,
        endColumn: end.character + 1,
        code,
        severity,
        message: project.redact(message),
      };
    });
  });
  return [...new Map(rows.map((row) => [describe(row), row])).values()].sort(
    (a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line || a.column - b.column,
  );
}

function describe({ file, line, column, severity, code, message }: Row): string {
  return `${file}:${line}:${column} ${severity} ${code} ${message.trim().replace(/\s*\n\s*/g, ' ')}`;
}

function summarize(rows: readonly Row[]): string {
  const count = (severity: Row['severity'], noun: string): string => {
    const { length } = rows.filter((row) => row.severity === severity);
    return `${length} ${noun}${length === 1 ? '' : 's'}`;
  };
  return `${count('error', 'error')}, ${count('warning', 'warning')}, ${count('info', 'note')}`;
}
