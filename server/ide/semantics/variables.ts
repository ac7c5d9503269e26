import { nameRange } from '../../analysis/symbols/calls';
import { type Local, localAt } from '../../analysis/symbols/locals';
import type { Fragment } from '../../analysis/symbols';
import { type Range, type Syntax, walk } from '../../jinja';

/** Where a local variable is bound or read, in text order. */
export function usesOfLocal(fragment: Fragment, { name, scope }: Local): Range[] {
  return namesIn(fragment)
    .filter((each) => each.name === name && localAt(fragment.locals, name, each.start)?.scope === scope)
    .sort((a, b) => a.start - b.start);
}

/** Every variable and parameter that a template names. */
export function namesIn({ tree }: Fragment): { name: string; start: number; end: number }[] {
  const names: { name: string; start: number; end: number }[] = [];
  const macroNames = new Set<Syntax.Node>();
  walk(tree, (node) => {
    if (node.typename === 'Macro') macroNames.add(node.name);
    if (node.typename === 'Parameter') names.push({ name: node.name, ...nameRange(node) });
    if (node.typename === 'Symbol' && !macroNames.has(node))
      names.push({ name: node.value, start: node.start, end: node.end });
  });
  return names;
}
