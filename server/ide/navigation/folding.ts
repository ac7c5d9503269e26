import { walk, type Range } from '../../jinja';
import type { Project } from '../../project';
import { symbolsOf } from '../../analysis/symbols';

export interface Fold {
  /** From 0. The first line stays in view. */
  startLine: number;
  endLine: number;
  kind?: 'comment' | 'region';
}

/**
 * Jinja's blocks, however they are indented, and SQL by its indentation: an editor that is given folds
 * no longer finds those itself. Undefined leaves a file to the editor.
 */
export function foldsIn(project: Project, file: string): Fold[] | undefined {
  const document = symbolsOf(project).document(file);
  if (!document || !['code', 'macros', 'snapshots'].includes(document.kind)) return undefined;
  const lines = document.text.split('\n');
  const lineStarts = [0];
  for (const line of lines) lineStarts.push((lineStarts.at(-1) ?? 0) + line.length + 1);
  const lineAt = (offset: number): number => lineStarts.findIndex((start) => start > offset) - 1;
  const folds = new Map<number, Fold>();
  const add = (fold: Fold): void => {
    if (fold.endLine > fold.startLine && !folds.has(fold.startLine)) folds.set(fold.startLine, fold);
  };
  // The line that closes a block stays in view, as it may open the next branch.
  const addBlock = ({ start, end }: Range): void =>
    add({ startLine: lineAt(start), endLine: lineAt(end) - 1 });
  for (const { tree, role } of document.fragments) {
    if (role !== 'code') continue;
    for (const { start, end } of tree.comments)
      add({ startLine: lineAt(start), endLine: lineAt(end), kind: 'comment' });
    walk(tree, (node) => {
      if (node.typename === 'NodeList' || node.typename === 'Output') addBlock(node);
    });
  }
  const blocks = [...folds.values()];
  const crosses = ({ startLine, endLine }: Fold): boolean =>
    blocks.some(
      (block) => startLine < block.startLine && block.startLine <= endLine && endLine < block.endLine,
    );
  for (const fold of [...regionsOf(lines), ...indentedParts(lines)]) if (!crosses(fold)) add(fold);
  return [...folds.values()].sort((a, b) => a.startLine - b.startLine);
}

function regionsOf(lines: string[]): Fold[] {
  const open: number[] = [];
  return lines.flatMap((line, endLine): Fold[] => {
    const [marker, isEnd] = /^\s*--\s*#(end)?region\b/.exec(line) ?? [];
    if (marker && !isEnd) open.push(endLine);
    const startLine = isEnd ? open.pop() : undefined;
    return startLine === undefined ? [] : [{ startLine, endLine, kind: 'region' }];
  });
}

function indentedParts(lines: string[]): Fold[] {
  const folds: Fold[] = [];
  const open: { startLine: number; indent: number }[] = [];
  let endLine = 0;
  for (const [index, line] of [...lines, '.'].entries()) {
    const indent = line.replaceAll('\t', '    ').search(/\S/);
    if (indent < 0) continue;
    while ((open.at(-1)?.indent ?? -1) >= indent)
      folds.push({ startLine: open.pop()?.startLine ?? 0, endLine });
    open.push({ startLine: index, indent });
    endLine = index;
  }
  return folds;
}
