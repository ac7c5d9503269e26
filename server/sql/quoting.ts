import type { SqlDialect } from './dialect';

/** A column's name as it must be written in this dialect. */
export function quotedIfNeeded(name: string, { lowercases, nameQuote, reservedWords }: SqlDialect): string {
  const lower = name.toLowerCase();
  const isPlain = /^[a-z_]\w*$/i.test(name) && !RESERVED.includes(lower) && !reservedWords.includes(lower);
  if (isPlain && (lowercases !== 'unquoted' || name === lower)) return name;
  const { mark, escape } = nameQuote;
  const body = escape === 'doubled' ? name.replaceAll(mark, mark + mark) : name.replaceAll(/[`\\]/g, '\\$&');
  return mark + body + mark;
}

const RESERVED = `all and as between by case cast create cross current_date current_time
  current_timestamp distinct else end except exists false for from full group having in inner intersect into is
  join left like limit natural not null on or order outer right select table then to true union using values
  when where with`.split(/\s+/);
