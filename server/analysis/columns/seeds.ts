import { CsvError, parse } from 'csv-parse/sync';
import { dictAt, type Node, textAt } from '../../project';
import type { Range, SqlDialect } from '../../sql';

export interface SeedColumn {
  name: string;
  type?: string;
  /** Its name in the file. */
  range: Range;
}

/** Named as dbt names them: a blank header gets its column's letter, and a repeated one a number. */
export function seedColumns(seed: Node, text: string, dialect?: SqlDialect): SeedColumn[] {
  const types = dictAt(seed.config, 'column_types');
  const isQuoted = seed.config.get('quote_columns') ?? dialect?.quotesSeedColumns ?? true;
  const taken = new Set<string>();
  let from = 0;
  return header(text, textAt(seed.config, 'delimiter') ?? ',').map((cell, index) => {
    const written = cell.replaceAll('"', '""');
    const found = text.indexOf(written, from);
    const start = found < 0 ? from : found;
    from = start + written.length;
    const base = cell || String.fromCharCode(97 + (index % 26)).repeat(1 + Math.floor(index / 26));
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}_${count}`;
    taken.add(name);
    return { name: isQuoted ? name : name.trim(), type: textAt(types, name), range: { start, end: from } };
  });
}

/** Empty when the file has no header that can be read. */
function header(text: string, delimiter: string): string[] {
  if (/^[\r\n]/.test(text)) return [];
  try {
    return parse(text.slice(0, MAX_HEADER_LENGTH), { delimiter, to: 1, relax_quotes: true })[0] ?? [];
  } catch (error) {
    if (error instanceof CsvError) return [];
    throw error;
  }
}

const MAX_HEADER_LENGTH = 1_000_000;
