import { memoize } from '../../base/memo';
import { lex } from '../../jinja/syntax/lexer';
import type { Token } from '../../jinja/syntax/tokens';
import type { Project } from '../../project';
import { type Fragment, fragmentAt, symbolsOf } from '../../analysis/symbols';
import type { Cursor, Site } from './site';

/** A template's tokens, which also cover the tags that are too broken to be in its tree. */
export const tokensOf = memoize(({ source, tree }: Fragment): readonly Token[] => lex(source, tree).tokens);

/** The tokens of the tag around an offset that start before it, its opener first. Empty outside a tag. */
export function tagBefore(fragment: Fragment, offset: number): Token[] {
  const tokens = tokensOf(fragment);
  const first = tokens.findLastIndex(({ type, end }) => type.endsWith('-start') && end <= offset);
  const last = tokens.findIndex(({ type }, index) => index > first && type.endsWith('-end'));
  const closer = tokens[last];
  if (first < 0 || !closer) return [];
  // A tag that is still open ends at its last token, and the cursor may be some spaces further.
  const isInside =
    offset <= closer.start ||
    (closer.value === '' && /^[ \t]*$/.test(fragment.source.slice(closer.end, offset)));
  return isInside ? tokens.slice(first, last).filter(({ start }) => start < offset) : [];
}

export function isInsideTag(project: Project, { file, offset }: Cursor): boolean {
  const document = symbolsOf(project).document(file);
  const fragment = document && fragmentAt(document, offset);
  return !!fragment && tagBefore(fragment, fragment.fromFile(offset)).length > 0;
}

export function isInJinjaComment({ fragment: { source }, offset }: Site): boolean {
  const opener = source.lastIndexOf('{#', offset - 1);
  return opener >= 0 && !source.slice(opener, offset).includes('#}');
}

/** The source with spaces in place of everything but its literal text, so that offsets still hold. */
export function sqlOf(fragment: Fragment): string {
  let sql = '';
  for (const { type, start, end } of tokensOf(fragment))
    if (type === 'data')
      sql += blanked(fragment.source.slice(sql.length, start)) + fragment.source.slice(start, end);
  return sql;
}

function blanked(text: string): string {
  return text.replaceAll(/[^\n]/g, ' ');
}
