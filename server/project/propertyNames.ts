/** What a properties file may describe, told from its text at a small part of the cost of parsing it. */
export interface Glance {
  /** Those of its entries, among others. Undefined when only parsing can tell, as with a name in Jinja. */
  names: string[] | undefined;
  mayHaveVersions: boolean;
}

export function glanceAt(text: string): Glance {
  if (DISGUISED_KEY.test(text)) return { names: undefined, mayHaveVersions: true };
  const mayHaveVersions = /versions["']?\s*:/.test(text);
  const names = new Set<string>();
  for (const [, , name] of text.matchAll(NAME)) {
    if (name === undefined) return { names: undefined, mayHaveVersions };
    names.add(name);
  }
  for (const [, word = ''] of text.matchAll(MISTYPED_NAME)) names.add(word);
  return { names: [...names], mayHaveVersions };
}

/**
 * Tells whether a file that cannot be read may hold an entry. Its structure is in doubt, so any whole
 * value counts as a name, but a word of a description or of a `ref()` does not.
 */
export function mayHoldEntry(text: string | undefined): (section: string, name: string) => boolean {
  if (text === undefined) return () => true;
  const sections = new Set(Array.from(text.matchAll(SECTION), ([, section]) => section));
  const names = new Set([
    ...(text.match(/[^\r\n:,[\]{}#]+/g) ?? []).map((value) =>
      value.trim().replace(/^(?:[-?\s"']|[&!]\S*)+|["']$/g, ''),
    ),
    ...[...text.matchAll(AFTER_NAME), ...text.matchAll(MISTYPED_NAME)].map(([, word]) => word),
  ]);
  const holdsAny = COMPUTED_NAME.test(text);
  const isGarbled = text.includes('\ufffd');
  return (section, name) =>
    (sections.size === 0 || sections.has(section)) &&
    (holdsAny || names.has(name) || (isGarbled && /\P{ASCII}/u.test(name)));
}

/** Any other name may be written otherwise than it is read, as `010` is 8 and `yes` is True. */
export function showsAtAGlance(name: string): boolean {
  return /^[a-z_][\w-]*$/i.test(name) && !['True', 'False', 'None'].includes(name);
}

const NAME = /\bname["']?\s*:(?:[ \t]*(["']?)([\w-]+)\1[ \t]*(?=[,}#\r\n]|$))?/g;
/** An item of a list that may have lost its `name:`, or a part of it. */
const MISTYPED_NAME = /- (?!name:)(?:\w*:? +)?["']?([\w-]+)/g;
const AFTER_NAME = /\bname[\s:"']+([\p{L}\p{M}\p{N}_.-]+)/gu;
const COMPUTED_NAME = /\bname["']?\s*:\s*(?:[|>]\S*\s+)?[^\n,#]{0,200}?(?:\{[{%]|\\)/;
/** `data_tests` counts only at the margin, as it is also a key of a model or a column. */
const SECTION =
  /(?:^[ \t"'\ufffd]*|[{,][ "']*)(models|seeds|snapshots|sources|analyses|functions|metrics|(?<=^)data_tests)\b(?![ \t]+[a-z])/gm;
/** An explicit key, an alias as a key, or an escape. */
const DISGUISED_KEY = /\?\s+["']?(?:name|versions)|\*[\w-]+\s+:|\\[xuU\r\n]/;
