import { pathAt, type Syntax, walk } from '../../jinja';
import type { Mention } from '.';

/** The names that are read by the conditions and loops around a mention. None when nothing guards it. */
export function conditionNames(mention: Mention): Set<string> {
  const names = new Set<string>();
  const path = ancestorsOf(mention);
  for (const [index, node] of path.entries()) {
    const guard = guardOf(node);
    if (!guard || guard === path[index + 1]) continue;
    // The empty name marks a guard that reads no name, such as `false`.
    names.add('');
    walk(guard, (part) => {
      if (part.typename === 'Symbol') names.add(part.value);
      else if (part.typename === 'Attribute') names.add(part.name);
    });
  }
  return names;
}

export function enclosingMacro(mention: Mention): Syntax.Macro | undefined {
  return ancestorsOf(mention).find((node) => node.typename === 'Macro');
}

function ancestorsOf({ fragment, span }: Mention): Syntax.Node[] {
  return fragment ? pathAt(fragment.tree, fragment.fromFile(span.start)) : [];
}

function guardOf(node: Syntax.Node): Syntax.Node | undefined {
  if (node.typename === 'If' || node.typename === 'InlineIf') return node.cond;
  if (node.typename === 'And' || node.typename === 'Or') return node.left;
  return node.typename === 'For' ? node.arr : undefined;
}
