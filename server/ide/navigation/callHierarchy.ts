/** Macros call macros, and a model calls macros and whatever it refers to. */
import { basename } from 'node:path';
import { memoize } from '../../base/memo';
import {
  displayName,
  groupBy,
  type IndexedMacro,
  type Node,
  placeOf,
  type Project,
  type Span,
  startOf,
} from '../../project';
import { resolvedCalls } from '../../project/calls';
import { hasFile } from '../adapter/dispatch';
import { nodeAround, nodeInCode, type Cursor } from '../semantics/site';
import { subjectAt } from '../semantics/subject';
import { macroTarget, nodeTarget, symbolsOf, type Target } from '../../analysis/symbols';
import { touches } from '../../analysis/symbols/calls';
import type { NamedItem } from './outline';
import { indirectUses } from './references';

export interface Callable extends NamedItem {
  /** Of a macro or a node; for anything else that holds calls, such as dbt_project.yml, the file. */
  id: string;
}

export interface Call {
  other: Callable;
  /** The call sites, which are in the caller's file. */
  spans: Span[];
}

/** The macro or node named at the cursor, or else the one whose code contains the cursor. */
export function callableAt(project: Project, cursor: Cursor): Callable | undefined {
  const subject = subjectAt(project, cursor);
  const named = subject?.kind === 'symbol' ? callableOf(project, subject.target) : undefined;
  return named ?? containerOf(project, cursor);
}

export async function callersOf(project: Project, id: string, signal?: AbortSignal): Promise<Call[]> {
  const target = targetWithId(project, id);
  if (!target) return [];
  const indirect = await indirectUses(project, target, signal);
  const uses = symbolsOf(project)
    .referencesTo(target)
    .filter(({ role }) => role === 'use');
  return grouped(
    [...uses.map(({ span }) => span), ...indirect].map((span) => ({
      span,
      other: containerOf(project, { file: span.file, offset: span.start }) ?? fileCallable(span.file),
    })),
  );
}

export function calleesOf(project: Project, id: string): Call[] {
  const target = targetWithId(project, id);
  const whole = target && callableOf(project, target)?.span;
  if (!whole) return [];
  const written = symbolsOf(project)
    .occurrencesIn(whole.file)
    .filter(({ role, span }) => role === 'use' && touches(whole, span.start))
    .map(({ span, target: callee }) => ({ span, other: callee && callableOf(project, callee) }));
  const unwritten = target.kind === 'model' ? referredToBy(project, target.node) : [];
  const isNew = ({ other }: Use): boolean => !written.some((each) => each.other?.id === other?.id);
  return grouped([...written, ...unwritten.filter(isNew)]);
}

interface Use {
  span: Span;
  other: Callable | undefined;
}

function referredToBy(project: Project, node: Node): Use[] {
  return resolvedCalls(project, node).map(({ place, parent }) => ({
    span: project.locate(place.file === node.file ? place : placeOf(node)),
    other: parent && nodeCallable(project, parent),
  }));
}

function grouped(uses: Use[]): Call[] {
  const calls = new Map<string, Call>();
  for (const { span, other } of uses)
    if (other && !calls.get(other.id)?.spans.push(span)) calls.set(other.id, { other, spans: [span] });
  return [...calls.values()];
}

function targetWithId(project: Project, id: string): Target | undefined {
  const macro = id.startsWith('macro.') ? project.macros().find((each) => each.id === id) : undefined;
  const node = macro ? undefined : project.node(id);
  return macro ? macroTarget(macro) : node && nodeTarget(node);
}

const macrosByFile = memoize((project: Project) => groupBy(project.macros(), ({ file }) => file));

function containerOf(project: Project, { file, offset }: Cursor): Callable | undefined {
  const kind = symbolsOf(project).kindOf(file);
  if (kind === 'macros') {
    const macro = macrosByFile(project)
      .get(file)
      ?.find(({ span }) => touches(span, offset));
    return macro && macroCallable(macro);
  }
  // Hundreds of files may call one macro, so YAML is parsed only where it makes a source or a snapshot.
  const makesNode =
    kind === 'properties' &&
    project
      .nodesInFile(file)
      .some(({ resourceType }) => resourceType === 'source' || resourceType === 'snapshot');
  const document = makesNode ? symbolsOf(project).document(file) : undefined;
  const node = document ? nodeAround(project, document, offset) : nodeInCode(project, kind, { file, offset });
  // The calls in a model's YAML are not in the model's file, where an editor would look for them.
  return node?.file === file ? nodeCallable(project, node) : undefined;
}

function callableOf(project: Project, target: Target): Callable | undefined {
  if (target.kind === 'macro') return hasFile(target.macro) ? macroCallable(target.macro) : undefined;
  return target.kind === 'model' || target.kind === 'table' ? nodeCallable(project, target.node) : undefined;
}

function macroCallable({ id, name, packageName, span, nameSpan }: IndexedMacro): Callable {
  return { id, name, kind: 'macro', detail: packageName, span, nameSpan };
}

function nodeCallable(project: Project, node: Node): Callable {
  const nameSpan = project.locate(placeOf(node));
  const end = node.codeOffset === undefined ? nameSpan.end : node.codeOffset + node.rawCode.length;
  const kind = node.resourceType === 'source' ? 'table' : 'model';
  const span = { ...nameSpan, end };
  return { id: node.id, name: displayName(node), kind, detail: node.packageName, span, nameSpan };
}

function fileCallable(file: string): Callable {
  return { id: file, name: basename(file), kind: 'file', span: startOf(file), nameSpan: startOf(file) };
}
