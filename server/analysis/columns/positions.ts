import { type Compiled, toSource } from '../../compile';
import type { Node, Project, Span } from '../../project';
import { contains, type Range } from '../../sql';
import { isQueryNode } from './graph';

/** The node whose SQL is at an offset of a file. A file of snapshots holds several. */
export function queryNodeAt(project: Project, file: string, offset: number): Node | undefined {
  return queryNodesIn(project, file).findLast((node) => (node.codeOffset ?? 0) <= offset);
}

export function queryNodesIn(project: Project, file: string): Node[] {
  return project
    .nodesInFile(file)
    .filter(
      (node) =>
        isQueryNode(node) && node.language === 'sql' && node.codeOffset !== undefined && node.file === file,
    );
}

/** Where an offset of the file lands in the SQL: several places in a loop, none inside Jinja. */
export function sqlOffsets(compiled: Compiled, offset: number): number[] {
  return compiled.sourceMap
    .filter(
      ({ kind, sourceStart: start, sourceEnd: end }) => kind === 'text' && contains({ start, end }, offset),
    )
    .map((segment) => segment.outputStart + offset - segment.sourceStart);
}

/** The text that made a range of the SQL. For a macro's output: its call, or the same word in that call. */
export function spanOf(project: Project, compiled: Compiled, range: Range): Span | undefined {
  const [first, last] = [toSource(compiled, range.start), toSource(compiled, range.end - 1)];
  if (!first) return undefined;
  const written = compiled.sql?.slice(range.start, range.end) ?? '';
  const text = project.files.read(first.file) ?? '';
  if (text.startsWith(written, first.start)) return { ...first, end: first.start + written.length };
  const call = text.slice(first.start, first.end);
  const word = [...call.matchAll(/[\p{L}\p{N}_]+/gu)].find(([match]) => match === written);
  if (word)
    return { ...first, start: first.start + word.index, end: first.start + word.index + written.length };
  return { ...first, end: Math.max(first.end, last?.end ?? 0) };
}

export function startOfCode(node: Node): Span {
  const start = node.codeOffset ?? 0;
  return { file: node.file, start, end: start };
}
