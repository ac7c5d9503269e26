/** Renames keys of YAML and moves them into a mapping beside them, with their comments and layout. */
import { isDeepStrictEqual } from 'node:util';
import { applyChanges, difference, type TextChange } from '../base/textChange';
import { endOfNode, mergedInto, pairAt, pairsOf, parseYamlFile, resolveAlias } from '../base/yaml';
import type { YamlMap, YamlNode, YamlPair, YamlScalar } from '../base/yaml';
import {
  groupBy,
  type Json,
  type KeyPath,
  loadTrimmedYaml,
  type Project,
  toJson,
  YamlError,
} from '../project';
import { PROPERTY_SECTIONS } from '../project/properties';
import type { Fix } from './types';

export interface KeyMove {
  /** Ends in the key. */
  from: KeyPath;
  /** The key's new path, from the mapping that it is in. Only one of its name and its mapping may change. */
  to: readonly string[];
}

type Pair = YamlPair<YamlScalar>;

/** A fix that makes the moves, if any of them can be made. */
export function moveFix(project: Project, file: string, title: string, moves: readonly KeyMove[]): Fix[] {
  const text = project.files.read(file) ?? '';
  const edits = difference(text, moveKeys(text, moves)).map((change) => ({ ...change, file }));
  return edits.length > 0 ? [{ title, edits }] : [];
}

/** Leaves out each move after which the text would not read back as the same data with the key moved. */
export function moveKeys(text: string, moves: readonly KeyMove[]): string {
  const byDestination = groupBy(moves, ({ to }) => to.slice(0, -1).join('.'));
  return [...byDestination.values()].reduce((current, alike) => {
    const { root } = parseYamlFile(current);
    // Aliases lead to one mapping by several paths.
    const byMapping = groupBy(alike, ({ from }) => String(nodeAt(root, from.slice(0, -1))?.start));
    return moveGroups(current, [...byMapping.values()]);
  }, text);
}

/** Where the key at a path is written, through aliases and merge keys. */
export function keyAt(root: YamlNode | undefined, path: KeyPath): YamlScalar | undefined {
  return inheritedPair(nodeAt(root, path.slice(0, -1)), String(path.at(-1)))?.key;
}

export function nodeAt(root: YamlNode | undefined, path: KeyPath): YamlNode | undefined {
  return path.reduce((node: YamlNode | undefined, step) => {
    const next = node?.type === 'list' ? node.items[Number(step)] : inheritedPair(node, String(step))?.value;
    return next && resolveAlias(next);
  }, root);
}

function inheritedPair(
  mapping: YamlNode | undefined,
  key: string,
  seen = new Set<YamlNode>(),
): Pair | undefined {
  if (mapping?.type !== 'map' || seen.has(mapping)) return undefined;
  seen.add(mapping);
  return mergedInto(mapping).reduce(
    (found, base) => found ?? inheritedPair(base, key, seen),
    pairAt(mapping, key),
  );
}

/** Reading a large file back is slow, so all groups are tried at once, and halved only if that fails. */
function moveGroups(text: string, groups: readonly KeyMove[][]): string {
  const { root } = parseYamlFile(text);
  const mover = new Mover(text);
  const planned = groups.flatMap((moves) => {
    const changes = mover.changesFor(nodeAt(root, moves[0]?.from.slice(0, -1) ?? []), moves);
    return changes ? [{ moves, changes }] : [];
  });
  if (planned.length === 0) return text;
  const changes = planned.flatMap((each) => each.changes).sort((a, b) => a.start - b.start || a.end - b.end);
  const moved = applyChanges(text, changes);
  const possible = planned.map(({ moves }) => moves);
  if (readsAsMoved(text, moved, possible.flat())) return moved;
  if (possible.length === 1) return text;
  const half = possible.length >> 1;
  return moveGroups(moveGroups(text, possible.slice(0, half)), possible.slice(half));
}

function readsAsMoved(before: string, after: string, moves: readonly KeyMove[]): boolean {
  type Data = Record<string, Json>;
  try {
    const expected = toJson(loadTrimmedYaml(before)) as Data;
    for (const { from, to } of moves) {
      const [key = '', name = ''] = [from.at(-1), to.at(-1)];
      const mapping = from.slice(0, -1).reduce((data: Data, step) => data[step] as Data, expected);
      const target = to.slice(0, -1).reduce((data, step) => (data[step] ??= {}) as Data, mapping);
      if (Object.hasOwn(target, name)) return false;
      target[name] = mapping[key] ?? null;
      delete mapping[key];
    }
    const actual = toJson(loadTrimmedYaml(after)) as Data;
    // A properties file may keep its anchors under a key that dbt does not read.
    const isProperties = moves.every(({ from }) => typeof from[1] === 'number');
    const keys = isProperties ? PROPERTY_SECTIONS : Object.keys({ ...expected, ...actual });
    return keys.every((key) => isDeepStrictEqual(actual[key], expected[key]));
  } catch (error) {
    if (error instanceof YamlError) return false;
    throw error;
  }
}

class Mover {
  private readonly lineBreak: string;
  /** How far this file indents a mapping below its key. */
  private readonly step: number;

  constructor(private readonly text: string) {
    this.lineBreak = /\r?\n/.exec(text)?.[0] ?? '\n';
    this.step = /^( *)[\w-]+:[ \t]*\r?\n\1( +)[\w+]/m.exec(text)?.[2]?.length ?? 2;
  }

  /** For moves from one mapping to one destination. Undefined where the text has no room for them. */
  changesFor(mapping: YamlNode | undefined, moves: readonly KeyMove[]): TextChange[] | undefined {
    const names = new Map(moves.map(({ from, to }) => [String(from.at(-1)), to.at(-1) ?? '']));
    const pairs = pairsOf(mapping).filter(({ key }) => names.has(key.value));
    if (mapping?.type !== 'map' || pairs.length !== names.size) return undefined;
    const missing = moves[0]?.to.slice(0, -1) ?? [];
    if (missing.length === 0)
      return pairs.map(({ key: { start, end, value } }) => ({ start, end, text: names.get(value) ?? value }));
    let target = mapping;
    for (
      let next = pairAt(target, missing[0] ?? '');
      next && missing.length > 0;
      next = pairAt(target, missing[0] ?? '')
    ) {
      if (next.value.type !== 'map') return undefined;
      target = next.value;
      missing.shift();
    }
    return target.indent === undefined
      ? this.intoBraces(mapping, pairs, target, missing)
      : this.intoBlock(mapping, pairs, target, missing);
  }

  private intoBlock(mapping: YamlMap, pairs: Pair[], target: YamlMap, missing: string[]): TextChange[] {
    const { text, step, lineBreak } = this;
    const [from = 0, to = 0] = [mapping.indent, target.indent];
    const shift = ' '.repeat(to - from + missing.length * step);
    const lines = [
      ...missing.map((key, depth) => `${' '.repeat(to + depth * step)}${key}:`),
      ...pairs.flatMap((pair) => {
        const { start, end } = this.linesOf(pair);
        return (' '.repeat(from) + text.slice(start, end)).split(/\r?\n/).map((line) => line && shift + line);
      }),
    ].join(lineBreak);
    const [first, ...others] = pairs;
    if (target === mapping && first)
      return [
        { ...this.linesOf(first), text: lines.slice(from) },
        ...others.map((pair) => this.withoutLines(pair)),
      ];
    const end = this.lineEnd(endOfNode(target));
    return [...pairs.map((pair) => this.withoutLines(pair)), { start: end, end, text: lineBreak + lines }];
  }

  private intoBraces(
    mapping: YamlMap,
    pairs: Pair[],
    target: YamlMap,
    missing: string[],
  ): TextChange[] | undefined {
    const { text } = this;
    const all = pairsOf(mapping);
    const isNew = target === mapping;
    const rangeOf = ({ key }: Pair, last: Pair): { start: number; end: number } => ({
      start: key.outerStart,
      end: endOfNode(last.value),
    });
    const space = text[target.start + 1] === ' ' ? ' ' : '';
    const wrapped = (inner: string): string =>
      missing.reduceRight((body, key) => `${key}: {${space}${body}${space}}`, inner);
    const [first, last] = [pairs[0] as Pair, pairs.at(-1) as Pair];
    if (isNew && all.indexOf(last) - all.indexOf(first) === pairs.length - 1) {
      const { start, end } = rangeOf(first, last);
      return [{ start, end, text: wrapped(text.slice(start, end)) }];
    }
    const sources = pairs.map((pair) => text.slice(pair.key.outerStart, endOfNode(pair.value)));
    const removed = isNew ? pairs.slice(1) : pairs;
    const firstKept = all.findIndex((pair) => !removed.includes(pair));
    const removals = removed.map((pair): TextChange => {
      if (mapping.indent !== undefined) return this.withoutLines(pair);
      const index = all.indexOf(pair);
      return index < firstKept
        ? { start: pair.key.outerStart, end: (all[index + 1] as Pair).key.outerStart, text: '' }
        : { start: endOfNode((all[index - 1] as Pair).value), end: endOfNode(pair.value), text: '' };
    });
    const losesComment = removals.some(({ start, end }) => /(?:^|\s)#/.test(text.slice(start, end)));
    if (losesComment || sources.some((source) => source.includes('\n'))) return undefined;
    const added = wrapped(sources.join(', '));
    if (isNew) return [{ ...rangeOf(first, first), text: added }, ...removals];
    const previous = target.pairs.at(-1);
    const at = previous ? endOfNode(previous.value) : target.start + 1;
    return [...removals, { start: at, end: at, text: previous ? `, ${added}` : added }];
  }

  /** From the key, or the comments directly above it, to the end of the value's last line. */
  private linesOf({ key, value }: Pair): { start: number; end: number } {
    const { text } = this;
    let start = key.outerStart;
    const margin = text.slice(this.lineStart(start), start);
    while (margin.trim() === '' && start > margin.length) {
      const above = this.lineStart(start - margin.length - 1);
      if (!text.startsWith(`${margin}#`, above)) break;
      start = above + margin.length;
    }
    return { start, end: this.lineEnd(endOfNode(value)) };
  }

  private withoutLines(pair: Pair): TextChange {
    const { text } = this;
    const { start, end } = this.linesOf(pair);
    const lineStart = this.lineStart(start);
    // After a dash, the next key takes this one's place.
    if (text.slice(lineStart, start).trim() !== '')
      return { start, end: end + text.slice(end).search(/\S|$/), text: '' };
    return { start: lineStart - (text[lineStart - 2] === '\r' ? 2 : 1), end, text: '' };
  }

  private lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  private lineEnd(offset: number): number {
    const lineFeed = this.text.indexOf('\n', offset);
    return lineFeed < 0 ? this.text.length : lineFeed - Number(this.text[lineFeed - 1] === '\r');
  }
}
