import { str } from '../jinja';
import type { Node } from './types';

/** As in `raw.payments` or `orders v2`. */
export function displayName(node: Node): string {
  const version = versionOf(node);
  if (version !== undefined) return `${node.name} v${version}`;
  return node.sourceName === undefined ? node.name : `${node.sourceName}.${node.name}`;
}

export function versionOf({ version }: Node): string | undefined {
  return version === undefined || version === null ? undefined : str(version);
}

/** A name as it is written in a selector or a log: `orders`, `orders.v2`, `shop.payments`. */
export function dottedName(node: Node): string {
  if (node.sourceName !== undefined) return `${node.sourceName}.${node.name}`;
  const version = versionOf(node);
  return version === undefined ? node.name : `${node.name}.v${version}`;
}
