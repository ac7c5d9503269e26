import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Pair,
  type ParsedNode,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { KeyPath } from '../../../project';

export type Mapping = YAMLMap.Parsed;
export type List = YAMLSeq.Parsed;
export type Entry = Pair<ParsedNode, ParsedNode | null>;

/** Where the parts of a YAML text are. Values are left to `loadYaml`, which reads them as dbt does. */
export class Outline {
  readonly document: Document.Parsed;
  /** The anchors on the ways taken so far that an alias repeats elsewhere. */
  readonly sharedAnchors = new Set<string>();
  private readonly aliased = new Set<string>();

  constructor(readonly text: string) {
    this.document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, keepSourceTokens: true });
    visit(this.document, { Alias: (_, alias) => void this.aliased.add(alias.source) });
  }

  /** Follows aliases and merge keys to where the value is written. */
  nodeAt(path: KeyPath): ParsedNode | undefined {
    let node = this.enter(this.document.contents);
    for (const step of path) {
      if (isSeq(node)) node = this.enter(node.items[Number(step)]);
      else node = isMap(node) ? this.enter(this.entryOf(node, String(step))?.value) : undefined;
    }
    return node;
  }

  /** The last of equal keys wins. */
  ownEntry(mapping: Mapping, key: string): Entry | undefined {
    return mapping.items.findLast((entry) => isScalar(entry.key) && entry.key.value === key);
  }

  /** Notes that a change to this node shows wherever its anchor is repeated. */
  touch(node: ParsedNode | null | undefined): void {
    if (node?.anchor && this.aliased.has(node.anchor)) this.sharedAnchors.add(node.anchor);
  }

  /** The end of a value's last character, before any comment or blank line. */
  endOf(node: ParsedNode): number {
    if (isMap(node) && !node.flow) return this.endOfEntry(node.items.at(-1) as Entry);
    if (isSeq(node) && !node.flow) return this.endOf(node.items.at(-1) as ParsedNode);
    const [start, end] = node.range;
    if (!isScalar(node) || !node.type?.startsWith('BLOCK')) return end;
    const written = this.text.slice(start, end);
    const keepsBlankLines = /^[|>]\d?\+/.test(written);
    return start + written.replace(keepsBlankLines ? /\r?\n$/ : /(?:\r?\n[ \t]*)+$/, '').length;
  }

  endOfEntry({ key, value }: Entry): number {
    return this.endOf(value ?? key);
  }

  /** The column of a block mapping's keys, or of a block list's dashes. */
  indentOf(collection: Mapping | List): number {
    return collection.srcToken?.indent ?? 0;
  }

  dashOf(list: List, index: number): number {
    const dashes = list.srcToken?.items.flatMap(({ start }) =>
      start.filter(({ type }) => type === 'seq-item-ind'),
    );
    return dashes?.[index]?.offset ?? list.range[0];
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  /** Before the line's `\r\n` or `\n`. */
  lineEnd(offset: number): number {
    const lineBreak = /\r?\n|$/g;
    lineBreak.lastIndex = offset;
    return lineBreak.exec(this.text)?.index ?? this.text.length;
  }

  private entryOf(mapping: Mapping, key: string): Entry | undefined {
    const own = this.ownEntry(mapping, key);
    if (own) return own;
    const merged = this.resolve(this.ownEntry(mapping, '<<')?.value);
    for (const item of isSeq(merged) ? merged.items : [merged]) {
      const base = this.resolve(item);
      const inherited = isMap(base) ? this.entryOf(base, key) : undefined;
      if (!inherited) continue;
      this.touch(base);
      return inherited;
    }
    return undefined;
  }

  private enter(node: ParsedNode | null | undefined): ParsedNode | undefined {
    const target = this.resolve(node);
    this.touch(target);
    return target;
  }

  private resolve(node: ParsedNode | null | undefined): ParsedNode | undefined {
    return isAlias(node) ? (node.resolve(this.document) as ParsedNode | undefined) : (node ?? undefined);
  }
}
