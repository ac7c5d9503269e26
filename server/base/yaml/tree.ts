import type { Range } from '../../jinja';

export type YamlNode = YamlScalar | YamlMap | YamlList | YamlAlias;
export type KeyPath = readonly (string | number)[];

/** A node's range leaves out its anchor and its tag. */
interface Properties extends Range {
  anchor?: Anchor;
  tag?: string;
}

export interface Anchor {
  name: string;
  node?: YamlNode;
  isUsed: boolean;
}

/** The range leaves out quotes and a block's header. A missing value is an empty plain scalar. */
export interface YamlScalar extends Properties {
  type: 'scalar';
  style: 'plain' | 'single' | 'double' | 'block';
  value: string;
  /** The range with the quotes or the header. */
  outerStart: number;
  outerEnd: number;
}

export interface YamlMap extends Properties {
  type: 'map';
  pairs: YamlPair[];
  /** The column of the keys. Undefined inside brackets or braces. */
  indent: number | undefined;
}

export interface YamlPair<Key = YamlNode> {
  key: Key;
  value: YamlNode;
}

export interface YamlList extends Properties {
  type: 'list';
  items: YamlNode[];
  /** The column of the dashes. Undefined inside brackets or braces. */
  indent: number | undefined;
  dashes: number[];
}

export interface YamlAlias extends Properties {
  type: 'alias';
  target: Anchor;
}

export function startOfNode(node: YamlNode): number {
  return node.type === 'scalar' ? node.outerStart : node.start;
}

/** The end of a node's last character, before any comment or blank line. */
export function endOfNode(node: YamlNode): number {
  return node.type === 'scalar' ? node.outerEnd : node.end;
}

export function resolveAlias(node: YamlNode): YamlNode {
  return node.type === 'alias' ? (node.target.node ?? node) : node;
}

/** What is written at a path. This follows neither aliases nor merge keys. */
export function valueAt(node: YamlNode | undefined, ...path: KeyPath): YamlNode | undefined {
  return path.reduce(
    (inner, step) => (inner?.type === 'list' ? inner.items[Number(step)] : pairAt(inner, step)?.value),
    node,
  );
}

export function scalarAt(node: YamlNode | undefined, ...path: KeyPath): YamlScalar | undefined {
  const found = valueAt(node, ...path);
  return found?.type === 'scalar' ? found : undefined;
}

/** The last of equal keys wins. */
export function pairAt(node: YamlNode | undefined, key: string | number): YamlPair<YamlScalar> | undefined {
  return pairsOf(node).findLast((pair) => pair.key.value === key);
}

/** The pairs whose key is a scalar. */
export function pairsOf(node: YamlNode | undefined): YamlPair<YamlScalar>[] {
  if (node?.type !== 'map') return [];
  return node.pairs.filter((pair): pair is YamlPair<YamlScalar> => pair.key.type === 'scalar');
}

export function listOf(node: YamlNode | undefined): YamlNode[] {
  return node?.type === 'list' ? node.items : [];
}

export function isMergeKey({ key }: YamlPair): boolean {
  const node = resolveAlias(key);
  return (
    node.type === 'scalar' && node.value === '<<' && (node.tag ? node.tag === '!' : node.style === 'plain')
  );
}

/** What a mapping merges, strongest first. Of several `<<` keys, PyYAML takes only the last. */
export function mergedInto(mapping: YamlMap): YamlNode[] {
  const pair = mapping.pairs.findLast(isMergeKey);
  if (!pair) return [];
  const merged = resolveAlias(pair.value);
  return merged.type === 'list' ? merged.items.map(resolveAlias) : [merged];
}

/** A key's path ends in that key. `path` is reused, so copy it to keep it. */
export function eachScalar(
  node: YamlNode | undefined,
  visit: (scalar: YamlScalar, path: KeyPath, isKey: boolean) => void,
  path: (string | number)[] = [],
): void {
  if (node?.type === 'scalar') return visit(node, path, false);
  for (const [index, item] of listOf(node).entries()) {
    path.push(index);
    eachScalar(item, visit, path);
    path.pop();
  }
  for (const { key, value } of pairsOf(node)) {
    path.push(key.value);
    visit(key, path, true);
    eachScalar(value, visit, path);
    path.pop();
  }
}
