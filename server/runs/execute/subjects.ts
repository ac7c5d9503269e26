import path from 'node:path';
import { extensionOf } from '../../base/files';
import { type Compiled, type CompileOptions, INLINE_FILE, inlineNode, toSource } from '../../compile';
import type { Node, Problem, Span } from '../../project';
import { deferOptions } from '../../analysis/defer';
import type { Inliner } from '../../analysis/inlining';
import type { RunHost } from '../host';
import { QueryError } from './error';

export type Subject =
  | { kind: 'node'; node: Node }
  /** An empty span is the cursor, and stands for the whole node around it. */
  | { kind: 'file'; span: Span }
  /** Compiled already, from `node` if there is one. */
  | { kind: 'sql'; label: string; sql: string; node?: Node }
  /** A document that is no file of the project. An empty span stands for all of it. */
  | { kind: 'text'; name: string; text: string; span: Span }
  | { kind: 'inline'; template: string };

export interface CompiledSubject extends Pick<Compiled, 'header' | 'heldBack' | 'unanswered' | 'branch'> {
  label: string;
  sql: string;
  /** The nodes that it refers to. */
  reads: readonly Node[];
  /** The source that made this offset of `sql`. */
  locate(offset: number): Span | undefined;
}

export interface SubjectOptions {
  fullRefresh?: boolean;
  signal?: AbortSignal;
  inliner?: Inliner;
}

const QUERY_TYPES = ['model', 'snapshot', 'analysis', 'test'];
const AS_WRITTEN = { heldBack: [], unanswered: [], reads: [], locate: (): undefined => undefined };

export async function compileSubject(
  session: RunHost,
  subject: Subject,
  options: SubjectOptions,
): Promise<CompiledSubject> {
  switch (subject.kind) {
    case 'node':
      return compileNode(session, subject.node, options);
    case 'file':
      return compileFile(session, subject.span, options);
    case 'sql':
      return { ...(await contextOfPiece(session, subject, options)), label: subject.label, sql: subject.sql };
    case 'text':
      return compileText(session, subject, options);
    case 'inline':
      return compileLoose(session, subject.template, options);
  }
}

async function compileNode(
  session: RunHost,
  node: Node,
  { inliner, ...options }: SubjectOptions & Pick<CompileOptions, 'range'>,
): Promise<CompiledSubject> {
  const label = nodeLabel(node);
  if (!isQueryNode(node)) {
    const { configuration, graph } = session.project.indexes;
    const unreadable = configuration.projectFileProblem ?? graph.unreadable.ofNode(node);
    if (unreadable) throw refusal(session, unreadable, node.file);
    if (!node.relationName) throw new QueryError(`${label} has no SQL to run and no table to show.`);
    return { ...AS_WRITTEN, label, sql: `select * from ${node.relationName}`, reads: [node] };
  }
  const compiled = await session.analysis.compiler.compileAsking(node, {
    ...session.analysis.compileOptions(node),
    ...((await inliner?.compileOptions(node)) ?? deferOptions(session.analysis)),
    ...options,
  });
  if (compiled.problem) throw refusal(session, compiled.problem, node.file);
  if (compiled.sql === undefined) throw new QueryError(`${label} does not compile.`);
  return {
    ...compiled,
    label,
    sql: compiled.sql,
    reads: session.project.parents(node),
    locate: (offset) => toSource(compiled, offset),
  };
}

async function compileFile(session: RunHost, span: Span, options: SubjectOptions): Promise<CompiledSubject> {
  const text = session.project.files.read(span.file) ?? '';
  const isSelection = text.slice(span.start, span.end).trim() !== '';
  const node = nodeAt(session, span);
  const name = path.basename(span.file);
  if (!isSelection && node) return compileNode(session, node, options);
  if (isSelection && node && isQueryNode(node)) {
    const compiled = await compileNode(session, node, {
      ...options,
      range: { start: span.start, end: span.end },
    });
    return { ...compiled, label: `${compiled.label} (selection)` };
  }
  if (
    !isSelection &&
    (extensionOf(name) !== '.sql' || session.project.macros().some(({ file }) => file === span.file))
  ) {
    throw new QueryError(`${name} is not a query. Open a model, or select the SQL to run.`);
  }
  return compileText(session, { name, text, span }, options);
}

async function compileText(
  session: RunHost,
  { name, text, span }: { name: string; text: string; span: Span },
  options: SubjectOptions,
): Promise<CompiledSubject> {
  const selected = text.slice(span.start, span.end);
  const isSelection = selected.trim() !== '';
  const compiled = await compileLoose(session, isSelection ? selected : text, options);
  const shift = isSelection ? span.start : 0;
  return {
    ...compiled,
    label: isSelection ? `${name} (selection)` : name,
    locate: (offset) => {
      const inner = compiled.locateInTemplate(offset);
      return inner && { file: span.file, start: inner.start + shift, end: inner.end + shift };
    },
  };
}

/** A template that is no node of the project. */
async function compileLoose(
  session: RunHost,
  template: string,
  { inliner, ...options }: SubjectOptions,
): Promise<CompiledSubject & { locateInTemplate(offset: number): Span | undefined }> {
  const { analysis, project } = session;
  const compiled = await analysis.compiler.compileInline(template, {
    ...((await inliner?.compileOptions(inlineNode(project.configuration, template))) ??
      deferOptions(analysis)),
    ...options,
  });
  if (compiled.problem) throw refusal(session, compiled.problem, INLINE_FILE);
  if (compiled.sql === undefined) throw new QueryError('The SQL does not compile.');
  return {
    ...compiled,
    label: 'inline',
    reads: [],
    sql: compiled.sql,
    locate: AS_WRITTEN.locate,
    locateInTemplate: (offset) => toSource(compiled, offset),
  };
}

/** Names the problem's file when that is not the one being run. */
function refusal({ project }: RunHost, { message, place }: Problem, ownFile: string): QueryError {
  const where = place.file === ownFile ? '' : ` (in ${path.basename(place.file)})`;
  return new QueryError(message + where, place.file === INLINE_FILE ? undefined : project.locate(place));
}

/** A piece has its node's header, and its node's source map for as far as the two texts agree. */
async function contextOfPiece(
  session: RunHost,
  { node, sql }: { node?: Node; sql: string },
  options: SubjectOptions,
): Promise<Omit<CompiledSubject, 'label' | 'sql'>> {
  if (!node) return AS_WRITTEN;
  const whole = await compileNode(session, node, options);
  return {
    ...whole,
    locate: (offset) => (whole.sql.startsWith(sql.slice(0, offset + 1)) ? whole.locate(offset) : undefined),
  };
}

/** The last node that starts before the cursor, as a snapshot file may hold several. */
function nodeAt({ project }: RunHost, { file, start }: Span): Node | undefined {
  if (/\.ya?ml$/.test(file)) return undefined;
  const nodes = project.nodesInFile(file).toSorted((a, b) => (a.codeOffset ?? 0) - (b.codeOffset ?? 0));
  return nodes.findLast((node) => (node.codeOffset ?? 0) <= start) ?? nodes[0];
}

/** A Python model cannot be previewed, so like a seed it stands for its table. */
function isQueryNode(node: Node): boolean {
  return QUERY_TYPES.includes(node.resourceType) && node.language === 'sql';
}

function nodeLabel(node: Node): string {
  const name = node.sourceName ? `${node.sourceName}.${node.name}` : node.name;
  if (node.version !== undefined && node.version !== null) return node.id.split('.').slice(2).join('.');
  return isQueryNode(node) || !node.relationName ? name : `${name} (table)`;
}
