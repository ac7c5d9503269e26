import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { table } from '../../test/support/tables';
import { exportTable } from './resultExport';

describe('every format', () => {
  const big = table('n:integer s:text', ['9007199254740993', '9007199254740993']);
  test.each(['csv', 'tsv', 'json', 'markdown'] as const)('%s keeps every digit', (format) => {
    expect(exportTable(big, format).match(/9007199254740993/g)).toHaveLength(2);
  });
});

describe('CSV', () => {
  test('tells NULL from the empty string, and keeps duplicate columns in order', () => {
    const result = table('z:text z:text a.b:boolean', [null, '', false]);
    expect(exportTable(result, 'csv')).toBe('z,z,a.b\n,"",false\n');
  });

  test('reads back as it was written', () => {
    const values = ['a,b', 'say "hi"', 'one\ntwo', 'one\rtwo', '売上', ' padded '];
    const text = exportTable(table('v:text', ...values.map((value) => [value])), 'csv');
    expect(parse(text).slice(1).flat()).toEqual(values);
  });

  test.each(['=1+1', '+cmd', '-2+3', '@SUM(A1)', '\t=1', '＝1'])('keeps %j as text', (value) => {
    expect(parse(exportTable(table('v:text', [value]), 'csv'))[1]).toEqual([`'${value}`]);
  });

  test('without the guard, every name and value reads back as it is', () => {
    const values = ['=1+1', '+81 3', '-x', '@me', '\t=1'];
    const text = exportTable(table('=v:text', ...values.map((value) => [value])), 'rawCsv');
    expect(parse(text).flat()).toEqual(['=v', ...values]);
  });

  test('guards a column name as it guards a value', () => {
    expect(exportTable(table('-A1:integer =B1:text', [-1, 'x']), 'csv')).toBe("'-A1,'=B1\n-1,x\n");
  });

  test('leaves negative numbers alone, with or without a header', () => {
    const result = table('f:float d:decimal s:text', ['-Infinity', '-1.50', '-7']);
    expect(exportTable(result, 'csv')).toBe('f,d,s\n-Infinity,-1.50,-7\n');
    expect(exportTable(result, 'tsv', false)).toBe('-Infinity\t-1.50\t-7\n');
  });

  test('writes arrays and rows as JSON', () => {
    expect(parse(exportTable(table('v:nested', [[1, { a: null }]]), 'csv'))[1]).toEqual(['[1,{"a":null}]']);
  });
});

describe('JSON', () => {
  test('loses no column to a duplicate name', () => {
    const text = exportTable(table('z:integer z:integer z_2:integer', [7, 8, 9]), 'json');
    expect(JSON.parse(text)).toEqual([{ z: 7, z_3: 8, z_2: 9 }]);
  });

  test('keeps the order and any name', () => {
    const text = exportTable(table('b:text 1:text __proto__:text', ['=1+1', null, '']), 'json');
    expect(text).toContain('{"b": "=1+1", "1": null, "__proto__": ""}');
  });

  test('is an empty list for no rows', () => {
    expect(JSON.parse(exportTable(table('a:text'), 'json'))).toEqual([]);
  });
});

test('Markdown keeps markup as text', () => {
  const result = table('order_id:integer v:text', [1, '<script>a|b</script>'], [null, '_[x](y)_\n*NULL*']);
  expect(exportTable(result, 'markdown').split('\n')).toEqual([
    '| order_id | v |',
    '| ---: | --- |',
    '| 1 | &lt;script&gt;a\\|b&lt;/script&gt; |',
    '| *NULL* | \\_\\[x\\](y)\\_<br>\\*NULL\\* |',
    '',
  ]);
});
