import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import type { TextChange } from '../../../base/textChange';
import { type Json, type KeyPath, loadYaml, toJson, YamlError } from '../../../project';
import { type Entry, type List, type Mapping, Outline } from './outline';
import { doubleQuoted, flow, singleQuoted, Writer } from './writer';

/** `path` leads to a mapping, as it is before any of the changes. */
export type YamlChange = { path: KeyPath; key: string } &
  /** A new key goes after the last of `after` that is there, or else to the end. */
  (
    | { kind: 'set'; value: Json; after?: readonly string[] }
    /** Makes the list if there is none. */
    | { kind: 'append'; items: Json[] }
    /** The key goes with its last item. */
    | { kind: 'remove'; index: number }
  );

export interface YamlEdit {
  /** In order, and apart from each other. */
  changes: TextChange[];
  /** Anchors whose text is changed, so that the change also shows where they are repeated. */
  sharedAnchors: string[];
}

/** The smallest edits that make the changes. All other text stays as it is, or this throws. */
export function editYaml(text: string, changes: readonly YamlChange[]): YamlEdit {
  const expected = readData(text);
  const editor = new Editor(text);
  for (const change of changes) editor.make(change);
  const edit = editor.finish();
  for (const change of changes) applyToData(expected, change);
  verify(applyChanges(text, edit.changes), edit.sharedAnchors.length > 0 ? undefined : expected);
  return edit;
}

export function applyChanges(text: string, changes: readonly TextChange[]): string {
  const parts = changes.map(
    ({ start, text: added }, index) => text.slice(changes[index - 1]?.end ?? 0, start) + added,
  );
  return parts.join('') + text.slice(changes.at(-1)?.end);
}

class Editor {
  private readonly outline: Outline;
  private readonly writer: Writer;
  private readonly made: (TextChange & { indent: number })[] = [];

  constructor(private readonly text: string) {
    this.outline = new Outline(text);
    this.writer = new Writer(this.outline);
  }

  make(change: YamlChange): void {
    const { outline } = this;
    const { path, key } = change;
    const mapping = outline.nodeAt(path);
    const value = change.kind === 'set' ? change.value : change.kind === 'append' ? change.items : [];
    if (path.length === 0 && isEmpty(mapping)) return this.addToEmptyFile(key, value);
    if (!isMap(mapping)) throw unsafe();
    const own = outline.ownEntry(mapping, key);
    const list = change.kind === 'set' ? undefined : outline.nodeAt([...path, key]);

    if (change.kind === 'remove') {
      if (!isSeq(list)) throw unsafe();
      this.remove(mapping, own, list, change.index);
    } else if (change.kind === 'append' && isSeq(list) && (list.items.length > 0 || list !== own?.value)) {
      this.append(list, change.items);
    } else if (own) this.replace(mapping, own, value);
    else this.add(mapping, key, value, change.kind === 'set' ? (change.after ?? []) : []);
  }

  /** Of two additions at one place, the deeper belongs to what stands above, so it comes first. */
  finish(): YamlEdit {
    const changes: TextChange[] = [];
    for (const { start, end, text } of this.made.toSorted(
      (a, b) => a.start - b.start || b.indent - a.indent,
    )) {
      const last = changes.at(-1);
      if (last && last.end >= start)
        Object.assign(last, { end: Math.max(end, last.end), text: last.text + text });
      else changes.push({ start, end, text });
    }
    return { changes, sharedAnchors: [...this.outline.sharedAnchors] };
  }

  private addToEmptyFile(key: string, value: Json): void {
    const { text, writer } = this;
    const isLineOpen = this.made.length === 0 && text !== '' && !text.endsWith('\n');
    const lines = [...(isLineOpen ? [''] : []), ...writer.entry(key, value, 0), ''];
    this.write(text.length, text.length, lines.join(writer.lineBreak));
  }

  private add(mapping: Mapping, key: string, value: Json, after: readonly string[]): void {
    const { outline } = this;
    const leaders = after.map((name) => outline.ownEntry(mapping, name));
    const previous = mapping.items.findLast((entry) => leaders.includes(entry)) ?? mapping.items.at(-1);
    const end = previous && outline.endOfEntry(previous);
    if (mapping.flow || end === undefined)
      return this.addInline(mapping, end, `${flow(key)}: ${flow(value)}`);
    const indent = outline.indentOf(mapping);
    this.addLines(end, indent, this.writer.entry(key, value, indent));
  }

  private append(list: List, items: Json[]): void {
    const { outline, writer } = this;
    const last = list.items.at(-1);
    if (list.flow || !last)
      return this.addInline(list, last && outline.endOf(last), items.map(flow).join(', '));
    const indent = outline.indentOf(list);
    const [before] = list.items.slice(-2, -1);
    const between = before
      ? this.text.slice(outline.endOf(before), outline.dashOf(list, list.items.length - 1))
      : '';
    const gap = /\n[ \t]*\r?\n/.test(between) ? [''] : [];
    const lines = items.flatMap((item) => [...gap, ...writer.item(item, indent)]);
    this.addLines(outline.endOf(list), indent, lines);
  }

  private replace(mapping: Mapping, entry: Entry, value: Json): void {
    const { outline, text, writer } = this;
    const old = entry.value;
    if (!old) throw unsafe();
    outline.touch(old);
    const end = outline.endOf(old);
    const indent = outline.indentOf(mapping);
    const isBlock = isScalar(old) && old.type?.startsWith('BLOCK');
    if (isBlock && typeof value === 'string' && /^\S(?:.*\S)?$/.test(value) && !/\p{Cc}/u.test(value)) {
      // Under the same `|` or `>`, which may have a comment beside it.
      const body = /\n([ \t]*)\S/.exec(text.slice(old.range[0], end));
      if (body) return this.write(old.range[0] + body.index + body[0].length - 1, end, value);
    }
    const quote = isScalar(old) && typeof value === 'string' ? QUOTES[old.type ?? ''] : undefined;
    const [first, ...below] =
      quote || mapping.flow
        ? [` ${quote ? quote(String(value)) : flow(value)}`]
        : writer.value(String(entry.key), value, indent);
    const start = old.range[0];
    const space = /[ \t]*$/.exec(text.slice(outline.lineStart(start), start))?.[0] ?? '';
    if (start === end) this.write(start - space.length, start - space.length, first);
    else if (first === '') this.write(start - space.length, end, '');
    else this.write(start, end, first.slice(1));
    if (below.length > 0) this.addLines(end, indent + 1, below);
  }

  private remove(mapping: Mapping, entry: Entry | undefined, list: List, index: number): void {
    const { outline, text } = this;
    const item = list.items[index];
    if (!item) throw unsafe();
    if (list.items.length === 1) {
      const key = entry?.value === list && !list.anchor && !mapping.flow ? entry.key.range[0] : undefined;
      if (key === undefined || text.slice(outline.lineStart(key), key).trim() !== '') {
        return this.write(list.range[0], outline.endOf(list), list.flow ? '[]' : '  []');
      }
      this.removeLines(key, list.flow ? outline.endOf(list) : key);
      if (list.flow) return;
    }
    if (!list.flow) return this.removeLines(outline.dashOf(list, index), outline.endOf(item));
    const [start, end] = [item.range[0], outline.endOf(item)];
    const comma = /^\s*,[ \t]*/.exec(text.slice(end, list.range[1]))?.[0];
    const lead = comma ? '' : (/,\s*$/.exec(text.slice(list.range[0], start))?.[0] ?? '');
    const [from, to] = [start - lead.length, end + (comma?.length ?? 0)];
    const rest = text.slice(outline.lineStart(from), from) + text.slice(to, outline.lineEnd(to));
    if (rest.trim() === '') this.removeLines(from, to);
    else this.write(from, to, '');
  }

  private addInline(collection: Mapping | List, lastEnd: number | undefined, text: string): void {
    const at = lastEnd ?? collection.range[0] + 1;
    this.write(at, at, lastEnd === undefined ? text : `, ${text}`);
  }

  /** Below the line of `offset`, and below the deeper comments that continue it. */
  private addLines(offset: number, indent: number, lines: readonly string[]): void {
    const comments = new RegExp(`(?:\\r?\\n {${indent + 1},}#.*)*`, 'y');
    comments.lastIndex = this.outline.lineEnd(offset);
    comments.test(this.text);
    const at = comments.lastIndex;
    this.write(at, at, lines.map((line) => this.writer.lineBreak + line).join(''), indent);
  }

  private removeLines(first: number, last: number): void {
    const start = this.outline.lineStart(first);
    const lineBreak = this.text[start - 2] === '\r' ? 2 : 1;
    this.write(Math.max(0, start - lineBreak), this.outline.lineEnd(last), '');
  }

  private write(start: number, end: number, text: string, indent = Number.MAX_SAFE_INTEGER): void {
    this.made.push({ start, end, text, indent });
  }
}

function unsafe(): Error {
  return new Error(l10n.t('It is written in a way that Headwater cannot change safely. Change it by hand.'));
}

const QUOTES: Record<string, ((text: string) => string) | undefined> = {
  QUOTE_SINGLE: singleQuoted,
  QUOTE_DOUBLE: doubleQuoted,
};

type Data = Record<string, Json>;

function isEmpty(node: ParsedNode | undefined): boolean {
  return node === undefined || (isScalar(node) && node.range[0] === node.range[1]);
}

function readData(text: string): Data {
  return (toJson(loadYaml(text)) ?? {}) as Data;
}

function applyToData(root: Data, change: YamlChange): void {
  const mapping = change.path.reduce((parent, step) => parent[step] as Data, root);
  const old = mapping[change.key];
  const items = Array.isArray(old) ? old : [];
  if (change.kind === 'set') mapping[change.key] = change.value;
  else if (change.kind === 'append') mapping[change.key] = [...items, ...change.items];
  else mapping[change.key] = items.toSpliced(change.index, 1);
}

/** Reads the result back as dbt would. */
function verify(text: string, expected: Data | undefined): void {
  let actual: Data;
  try {
    actual = readData(text);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw /alias/.test(error.message)
      ? new Error(l10n.t('The change would remove an anchor that is in use.'))
      : unsafe();
  }
  if (expected && !isDeepStrictEqual(essence(actual), essence(expected))) throw unsafe();
}

/** Without what means nothing to dbt: empty lists, and the line break that ends a block of text. */
function essence(value: Json): unknown {
  if (typeof value === 'string') return value.trimEnd();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(essence);
  const kept = Object.entries(value).filter(([, item]) => !Array.isArray(item) || item.length > 0);
  return Object.fromEntries(kept.map(([key, item]) => [key, essence(item)]));
}
