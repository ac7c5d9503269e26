export interface Branch {
  /** Branches with the same key have the same branches. */
  key: string;
  label: string;
  branches(): Branch[];
}

/** A branch met again is not drawn again, or a graph of diamonds would double with each level. */
export function drawTree(branches: readonly Branch[], indent = '', drawn = new Set<string>()): string[] {
  return branches.flatMap((branch, index) => {
    const isLast = index === branches.length - 1;
    const line = `${indent}${isLast ? '└─' : '├─'} ${branch.label}`;
    const below = branch.branches();
    if (drawn.has(branch.key)) return below.length > 0 ? `${line} (see above)` : line;
    drawn.add(branch.key);
    return [line, ...drawTree(below, indent + (isLast ? '   ' : '│  '), drawn)];
  });
}
