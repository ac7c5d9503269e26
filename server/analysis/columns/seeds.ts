import { CsvError, parse } from 'csv-parse/sync';
import { dictAt, type Node, textAt } from '../../project';
import type { Range } from '../../sql';

export interface SeedColumn {
  name: string;
  type?: string;
  /** Its name in the file. */
  range: Range;
}

/** Empty when the file has no header that can be read. */
export function seedColumns(seed: Node, text: string): SeedColumn[] {
  const types = dictAt(seed.config, 'column_types');
  let from = 0;
  return header(text, textAt(seed.config, 'delimiter') ?? ',').map((name) => {
    const written = name.replaceAll('"', '""');
    const found = text.indexOf(written, from);
    const start = found < 0 ? from : found;
    from = start + written.length;
    return { name, type: textAt(types, name), range: { start, end: from } };
  });
}

function header(text: string, delimiter: string): string[] {
  try {
    return parse(text.slice(0, MAX_HEADER_LENGTH), { delimiter, to: 1, relax_quotes: true })[0] ?? [];
  } catch (error) {
    if (error instanceof CsvError) return [];
    throw error;
  }
}

const MAX_HEADER_LENGTH = 1_000_000;
