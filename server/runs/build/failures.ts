import path from 'node:path';
import { toSource } from '../../compile';
import type { DbtOutcome, NodeResult, SentStatement } from '../../dbt';
import type { Node, Project, Span } from '../../project';
import { locatedByMessage, offsetAt } from '../../warehouse/locations';
import { deferOptions } from '../../analysis/defer';
import type { RunHost } from '../host';
import { hintFor } from './hints';
import { declarationOf, lineSpan, restOfLine } from '../../project/spans';

export interface BuildFailure {
  /** Absent when the whole project failed. */
  nodeId?: string;
  code: 'dbt-error' | 'dbt-test';
  severity: 'error' | 'warning';
  message: string;
  hint?: string;
  span: Span;
}

/** What went wrong in a run, each at the best line that dbt's words and our source map give. */
export function failuresOf(session: RunHost, outcome: DbtOutcome): BuildFailure[] {
  const ofProject = (outcome.status === 'cancelled' ? [] : outcome.errors).map((message): BuildFailure => ({
    code: 'dbt-error',
    severity: 'error',
    message: withoutCompiledPath(message),
    hint: hintFor(message, []),
    span: spanNamedIn(session.project, message),
  }));
  const ofNodes = outcome.nodes
    .filter(({ status }) => status === 'error' || status === 'fail' || status === 'warn')
    .map((result) => failureOfNode(session, result, outcome.statements));
  return [...ofProject, ...ofNodes];
}

function failureOfNode(session: RunHost, result: NodeResult, all: readonly SentStatement[]): BuildFailure {
  const { project } = session;
  const { nodeId, status, message = `dbt reported "${status}".` } = result;
  const node = project.node(nodeId);
  const statements = all.filter((statement) => statement.nodeId === nodeId);
  const isError = status === 'error';
  const exact = node && isError ? spanOfError(session, node, message, statements) : undefined;
  return {
    nodeId,
    code: isError ? 'dbt-error' : 'dbt-test',
    severity: status === 'warn' ? 'warning' : 'error',
    message: isError ? causeOf(message, exact !== undefined) : `${node?.name ?? nodeId}: ${message}`,
    hint: hintFor(message, statements),
    span: exact ?? (node ? declarationOf(project, node) : spanNamedIn(project, message)),
  };
}

function spanOfError(
  session: RunHost,
  node: Node,
  message: string,
  statements: SentStatement[],
): Span | undefined {
  const { project, compiler } = session.analysis;
  if (node.resourceType === 'seed' || node.resourceType === 'unit_test' || node.test) return undefined;
  const compiled = compiler.compile(node, deferOptions(session.analysis));
  const sent = statements.findLast(({ status }) => status === 'error')?.sql;
  // Our compiler meets the same Jinja error as dbt's, and knows its place.
  if (sent === undefined) return compiled.problem && project.locate(compiled.problem.place);

  const offset = offsetNamedIn(message, sent);
  if (offset === undefined) return undefined;
  const sqlOffset = sameOffsetIn(compiled.sql ?? '', sent, offset);
  const source = sqlOffset === undefined ? undefined : toSource(compiled, sqlOffset);
  if (source) return restOfLine(project, source.file, source.start);

  // A hook, or a branch that our compiler did not take, may still be there as written.
  for (const file of new Set([node.file, ...node.configLayers.map(({ place }) => place.file)])) {
    const written = sameOffsetIn(project.files.read(file) ?? '', sent, offset);
    if (written !== undefined) return restOfLine(project, file, written);
  }
  return undefined;
}

/** dbt-trino quotes Trino's `line 3:7`; Postgres and DuckDB give only `LINE 3:`. */
function offsetNamedIn(message: string, sent: string): number | undefined {
  const [, line, column = 1] = /(?:"line|\bLINE) (\d+):(\d+)?/.exec(message) ?? [];
  return line ? offsetAt(sent, Number(line), Number(column) - 1) : locatedByMessage(message, sent).offset;
}

/** A materialization wraps the model's SQL: find all of it in what was sent, or else the one line. */
function sameOffsetIn(text: string, sent: string, offset: number): number | undefined {
  const body = text.trim();
  const bodyStart = body === '' ? -1 : sent.lastIndexOf(body, offset);
  if (bodyStart >= 0 && offset < bodyStart + body.length) return text.indexOf(body) + offset - bodyStart;

  const lineStart = sent.lastIndexOf('\n', offset - 1) + 1;
  const line = sent.slice(lineStart).split('\n', 1)[0]?.trim() ?? '';
  const found = text.indexOf(line);
  if (line === '' || found < 0 || text.includes(line, found + 1)) return undefined;
  return found + Math.max(offset - sent.indexOf(line, lineStart), 0);
}

/** dbt names the file of a parse error only in its message, and in several ways. */
function spanNamedIn(project: Project, message: string): Span {
  const named = [
    ...message.matchAll(/\(([^()\n]+\.(?:sql|ya?ml|py|csv|md))\)|\b(?:in|from) (\S+\.ya?ml)\b/g),
  ];
  const folders = [project.root, ...project.packages().map(({ root }) => root)];
  const candidates = named.flatMap((match) =>
    folders.map((folder) => path.resolve(folder, match[1] ?? match[2] ?? '')),
  );

  // A properties file that is not YAML is named without its resource folder.
  const unreadable = /Error reading \w+: (.+?\.ya?ml) - /.exec(message)?.[1];
  const broken =
    unreadable && project.problems().find(({ place }) => place.file.endsWith(path.sep + unreadable));
  if (broken) return project.locate(broken.place);
  if (/profiles\.yml|Credentials in profile|does not have a target/.test(message)) {
    candidates.push(path.join(project.profilesDir(), 'profiles.yml'));
  }

  const file = candidates.find((candidate) => project.files.read(candidate) !== undefined);
  if (file === undefined) {
    const projectFile = path.join(project.root, 'dbt_project.yml');
    return message.includes('package with the name')
      ? project.locate({ file: projectFile, path: ['name'] })
      : lineSpan(project, projectFile, 1);
  }
  const real = project.files.real(file);
  const line = /(?:near|^\s*) line (\d+)\s*$/m.exec(message)?.[1];
  const ownProblem = project
    .nodesInFile(real)
    .flatMap((node) => project.problemsOf(node))
    .find(({ severity }) => severity === 'error');
  return ownProblem ? project.locate(ownProblem.place) : lineSpan(project, real, Number(line ?? 1));
}

/** The warehouse's own words. Problems names the node by its file, and lines of the sent SQL would mislead. */
function causeOf(message: string, isPlaced: boolean): string {
  const cause = withoutCompiledPath(message)
    .replace(/^(?:Database|Runtime) Error in \w+ .*\n\s*/, '')
    .replace(/^Trino\w+\(type=\w+, name=\w+, message="(.*)", query_id=\w+\)$/s, '$1')
    .replace(/\n {2}/g, '\n');
  return isPlaced ? cause.replace(/^line \d+:\d+: |\s*^LINE \d+:.*\n *\^+/gm, '') : cause;
}

function withoutCompiledPath(message: string): string {
  return message.replace(/\n\s*compiled code at .*/i, '');
}
