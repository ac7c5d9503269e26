import { stringify } from 'csv-stringify/sync';
import type { Cell, Table } from './execute';
import { cellText, isNumeric, NUMERAL, uniqueNames } from './resultCells';

/** `rawCsv` is for programs: text that a spreadsheet would run as a formula is left as it is. */
export type ExportFormat = 'csv' | 'rawCsv' | 'tsv' | 'json' | 'markdown';

/** `header` applies to CSV and TSV; the other formats cannot do without the names. */
export function exportTable(table: Table, format: ExportFormat, header = true): string {
  switch (format) {
    case 'csv':
    case 'rawCsv':
      return delimited(table, ',', header, format === 'csv');
    case 'tsv':
      return delimited(table, '\t', header, true);
    case 'json':
      return jsonRecords(table);
    case 'markdown':
      return markdown(table);
  }
}

function delimited(
  { columns, rows }: Table,
  delimiter: string,
  header: boolean,
  guardsFormulas: boolean,
): string {
  const numeric = columns.map(isNumeric);
  const records = rows.map((row) => row.map((cell) => (cell === null ? null : cellText(cell))));
  return stringify(header ? [columns.map((column) => column.name), ...records] : records, {
    delimiter,
    escape_formulas: guardsFormulas,
    // An empty string is quoted, so that it differs from NULL. A bare CR ends a row for most readers.
    quoted_match: /^$|\r/,
    cast: {
      // The formula guard goes by the first character, and would spoil a negative number.
      string: (value, { index, records: written }) => {
        const isNumber = (): boolean => (numeric[index] && !(header && written === 0)) || NUMERAL.test(value);
        return value.startsWith('-') && isNumber() ? { value, escape_formulas: false } : value;
      },
    },
  });
}

/** Built as text, because an object would move a column named `1` to the front. */
function jsonRecords({ columns, rows }: Table): string {
  const keys = uniqueNames(columns).map((name) => JSON.stringify(name));
  const records = rows.map(
    (row) => `\n  {${row.map((cell, index) => `${keys[index]}: ${JSON.stringify(cell)}`).join(', ')}}`,
  );
  return `[${records.join(',')}\n]\n`;
}

function markdown({ columns, rows }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |\n`;
  return (
    line(columns.map((column) => markdownCell(column.name))) +
    line(columns.map((column) => (isNumeric(column) ? '---:' : '---'))) +
    rows.map((row) => line(row.map(markdownCell))).join('')
  );
}

function markdownCell(cell: Cell): string {
  if (cell === null) return '*NULL*';
  return (
    cellText(cell)
      // An underscore inside a word is not emphasis, and column names are full of them.
      .replace(/[\\`*~[\]|$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;')
      .replace(/\r\n|\r|\n/g, '<br>')
  );
}
