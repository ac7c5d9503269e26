import type { Document } from '../../analysis/symbols';
import { listOf, pairsOf, parseYamlFile, type YamlNode } from '../../base/yaml';
import type { Span } from '../../project';
import { yamlSiteAt, type YamlSite } from '../semantics/site';
import type { Choice } from './types';

export interface YamlCursor extends YamlSite {
  /** The file with a placeholder for the word being typed. */
  document: Document;
  /** The word, in the file as it is. */
  span: Span;
  /** False in a longer text, such as a condition in SQL. */
  isWholeScalar: boolean;
  /** It is all of an item of a list, and so may become a key. */
  mayBeFirstKey: boolean;
  hasColon: boolean;
}

export const PLACEHOLDER = 'headwater_cursor';

/** The last answer, as keys and columns are completed apart and a large file takes a while to parse. */
let last: { original: WeakRef<Document>; offset: number; cursor: YamlCursor | undefined } | undefined;

export function yamlCursorAt(original: Document, offset: number): YamlCursor | undefined {
  if (last?.original.deref() !== original || last.offset !== offset)
    last = { original: new WeakRef(original), offset, cursor: repairAt(original, offset) };
  return last.cursor;
}

export function asKey(choice: Choice, { hasColon }: YamlCursor): Choice {
  return hasColon ? choice : { ...choice, text: `${choice.text ?? choice.label}: `, opens: 'suggestions' };
}

/**
 * A half-typed key parses as a value, or not at all. So this replaces the word with a placeholder, adds a
 * colon where only a key is valid, and parses again to find the placeholder's path.
 */
function repairAt(original: Document, offset: number): YamlCursor | undefined {
  const { text, file } = original;
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
  const start = offset - (/[\p{L}\p{N}_.+][\p{L}\p{N}_.+-]*$/u.exec(line)?.[0].length ?? 0);
  const end = offset + text.slice(offset, offset + 200).search(/[^\p{L}\p{N}_.-]|$/u);
  const before = line.slice(0, line.length - (offset - start));
  const endsLine = /^[ \t]*(?:\r?\n|$)/.test(text.slice(end, end + 200));
  const isText = yamlSiteAt(original, start)?.scalar.style === 'block';
  const needsColon = before.trim() === '' && endsLine && !isText && !isInBrackets(original.yaml, start);
  const readWith = (placeholder: string): YamlCursor | undefined => {
    const repaired = text.slice(0, start) + placeholder + text.slice(end);
    const document = { ...original, text: repaired, yaml: parseYamlFile(repaired).root };
    const found = yamlSiteAt(document, start);
    if (!found?.scalar.value.includes(PLACEHOLDER)) return undefined;
    const isWholeScalar = found.scalar.value === PLACEHOLDER;
    const mayBeFirstKey = isWholeScalar && !found.isKey && /^\s*- +$/.test(before);
    return {
      ...found,
      document,
      span: { file, start, end },
      isWholeScalar,
      mayBeFirstKey,
      hasColon: text[end] === ':',
    };
  };
  const asWritten = needsColon ? undefined : readWith(PLACEHOLDER);
  // An item of a list is a key too, when there is more below it.
  const mayBeKey = endsLine && /^\s*(?:- +)?$/.test(before) && !isText;
  return asWritten?.isWholeScalar || !mayBeKey ? asWritten : readWith(`${PLACEHOLDER}:`);
}

/** Whether the innermost collection at an offset is a list in brackets, whose items need no dash. */
function isInBrackets(node: YamlNode | undefined, offset: number): boolean {
  const children = [...listOf(node), ...pairsOf(node).map(({ value }) => value)];
  const inner = children.find(({ type, start, end }) => type !== 'scalar' && start < offset && offset < end);
  return inner ? isInBrackets(inner, offset) : node?.type === 'list' && node.indent === undefined;
}
