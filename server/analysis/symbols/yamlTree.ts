import { EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE } from 'js-yaml';
import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Range } from '../../jinja';
import type { KeyPath } from '../../project';
import type { Escaping } from './quoting';

export type YamlNode = YamlScalar | YamlMap | YamlList;

/** The range leaves out quotes and a block's header. An alias or a missing value is an empty scalar. */
export interface YamlScalar extends Range {
  type: 'scalar';
  value: string;
  escaping: Escaping;
}

export interface YamlMap extends Range {
  type: 'map';
  pairs: { key: YamlScalar; value: YamlNode }[];
}

export interface YamlList extends Range {
  type: 'list';
  items: YamlNode[];
}

/** js-yaml is several times faster, but gives nothing for a file that is being typed. */
export function parseYaml(text: string): YamlNode | undefined {
  return parseValidYaml(text) ?? parseBrokenYaml(text);
}

export function parseValidYaml(text: string): YamlNode | undefined {
  try {
    return fromEvents(text);
  } catch {
    return undefined;
  }
}

export function valueAt(node: YamlNode | undefined, ...path: KeyPath): YamlNode | undefined {
  return path.reduce((inner, step) => {
    if (inner?.type === 'list') return inner.items[Number(step)];
    return pairsOf(inner).findLast(({ key }) => key.value === step)?.value;
  }, node);
}

export function scalarAt(node: YamlNode | undefined, ...path: KeyPath): YamlScalar | undefined {
  const found = valueAt(node, ...path);
  return found?.type === 'scalar' ? found : undefined;
}

export function pairsOf(node: YamlNode | undefined): YamlMap['pairs'] {
  return node?.type === 'map' ? node.pairs : [];
}

export function listOf(node: YamlNode | undefined): YamlNode[] {
  return node?.type === 'list' ? node.items : [];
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

function fromEvents(text: string): YamlNode {
  const events = parseEvents(text, {});
  let next = 1;
  let position = 0;
  const read = (): YamlNode => {
    const event = events[next++];
    if (event?.type === EVENT_ID.ALIAS) position = event.anchorEnd;
    if (event?.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
      const { valueStart: start, valueEnd: end, style } = event;
      position = end;
      const isSingle = style === SCALAR_STYLE.SINGLE_QUOTED;
      const escaping = isSingle ? 'doubling' : style === SCALAR_STYLE.DOUBLE_QUOTED ? 'yaml' : 'none';
      return { type: 'scalar', start, end, value: getScalarValue(text, event), escaping };
    }
    if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) return emptyAt(position);
    const items: YamlNode[] = [];
    while ((events[next]?.type ?? EVENT_ID.POP) !== EVENT_ID.POP) items.push(read());
    next++;
    return collection(event.type === EVENT_ID.MAPPING, event.start, items);
  };
  return read();
}

function parseBrokenYaml(text: string): YamlNode | undefined {
  const convert = (node: unknown, position: number): YamlNode => {
    const [start = position, end = position] = (isNode(node) && node.range) || [];
    if (isSeq(node) || isMap(node)) {
      const items = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items;
      const converted: YamlNode[] = [];
      for (const item of items) converted.push(convert(item, converted.at(-1)?.end ?? start));
      return collection(isMap(node), start, converted);
    }
    if (!isScalar(node)) return emptyAt(end);
    const value = node.source ?? '';
    if (node.type?.startsWith('BLOCK'))
      return { type: 'scalar', start: text.indexOf('\n', start) + 1 || end, end, value, escaping: 'none' };
    if (node.type === 'PLAIN') return { type: 'scalar', start, end, value, escaping: 'none' };
    const escaping = node.type === 'QUOTE_SINGLE' ? 'doubling' : 'yaml';
    if (end > start + 1 && text[end - 1] === text[start])
      return { type: 'scalar', start: start + 1, end: end - 1, value, escaping };
    return { type: 'scalar', start: start + 1, end, value: text.slice(start + 1, end), escaping: 'none' };
  };
  try {
    return convert(parseDocument(text, { schema: 'failsafe', uniqueKeys: false }).contents, 0);
  } catch {
    // Nested deeper than the stack allows.
    return undefined;
  }
}

/** For a mapping, `items` holds keys and values in turn. */
function collection(isMapping: boolean, start: number, items: YamlNode[]): YamlNode {
  const end = Math.max(start, items.at(-1)?.end ?? start);
  if (!isMapping) return { type: 'list', start, end, items };
  const pairs = items.flatMap((key, index) =>
    index % 2 === 0 && key.type === 'scalar' ? [{ key, value: items[index + 1] ?? emptyAt(key.end) }] : [],
  );
  return { type: 'map', start, end, pairs };
}

function emptyAt(offset: number): YamlScalar {
  return { type: 'scalar', start: offset, end: offset, value: '', escaping: 'none' };
}
