import { describe, expect, test } from 'vitest';
import type { Cell, Table } from '../../../server/protocol/execute';
import { table } from '../../../test/support/tables';
import { diffTables, guessKey } from './diff';
import { applyFilter, equalityTerm, withTerm } from './filter';
import { compareNumbers, sumNumbers } from './numbers';
import { profileColumn } from './profile';
import { chartData, suggestChart } from './series';
import { sortRows, toggleSort } from './sort';

const column = (kind: string, cells: Cell[]): Table => table(`v:${kind}`, ...cells.map((cell) => [cell]));

describe('numbers held as text', () => {
  test.each([
    ['9007199254740993', 9007199254740992, 1],
    ['-9007199254740993', '-9007199254740992', -1],
    ['0.10000000000000000001', '0.1', 1],
    ['1.50', 1.5, 0],
    ['1E+3', '1000.00', 0],
    ['9', '10', -1],
    ['NaN', 'Infinity', 1],
    ['NaN', 'NaN', 0],
    ['-Infinity', '-1e308', -1],
  ])('%s against %s', (left, right, order) => {
    expect(compareNumbers(left, right)).toBe(order);
  });

  test('add up exactly', () => {
    expect(sumNumbers(['9007199254740993', 1])).toBe('9007199254740994');
    expect(sumNumbers([0.1, 0.2])).toBe('0.3');
    expect(sumNumbers(['-0.05', '0.01', 1e-7])).toBe('-0.0399999');
    expect(sumNumbers([1, 'NaN'])).toBeUndefined();
  });
});

describe('sort', () => {
  function check(kind: string, ascending: Cell[]) {
    const result = column(kind, [null, ...ascending.toReversed()]);
    const sorted = (descending: boolean) =>
      sortRows(result, [...result.rows.keys()], [{ column: 0, descending }]).map((at) => result.rows[at][0]);
    expect(sorted(false)).toEqual([...ascending, null]);
    expect(sorted(true)).toEqual([...ascending.toReversed(), null]);
  }

  test('integers past 2^53', () => check('integer', [-1, 9, 10, '9007199254740992', '9007199254740993']));
  test('floats', () => check('float', ['-Infinity', -0.5, 2, 'Infinity', 'NaN']));
  test('text stays text', () => check('text', ['', '10', '9', 'a']));
  test('booleans', () => check('boolean', [false, true]));
  test('timestamps by their instant, then by their digits', () =>
    check('timestamp', [
      '2024-06-01 08:00:00.000 Asia/Tokyo',
      '2024-06-01 05:00:00+05:30',
      '2024-06-01 00:00:00.000000001 UTC',
      '2024-06-01 00:00:00.000000002 UTC',
      '2024-05-31 20:30:00.000 America/New_York',
    ]));

  test('dates before the era, past 9999 and infinite', () =>
    check('date', [
      '-infinity',
      '0100-01-01 (BC)',
      '0044-03-15 BC',
      '0099-01-01',
      '12024-03-15',
      'infinity',
    ]));
  test('times by their zone', () => check('time', ['12:00:00+09', '04:00:00.5+00', '00:30:00-05:00']));
  test('intervals of DuckDB and Postgres', () =>
    check('interval', [
      '-100:00:00',
      '-1 days +02:00:00',
      '00:00:00.5',
      '2 days',
      '100:00:00',
      '10 days',
      '1 mon',
      '11 months',
      '1 year 2 months -3 days 04:05:06.7',
    ]));
  test('intervals of Trino', () => {
    check('interval', [
      '-2 03:00:00.000',
      '-2 01:00:00.000',
      '-0 01:00:00.000',
      '2 00:00:00.000',
      '10 00:00:00.000',
    ]);
    check('interval', ['-1-2', '-1-1', '-0-3', '0-2', '0-10', '2-0', '10-0']);
  });

  test('a second key breaks ties, and other ties keep their order', () => {
    const result = table('a:text b:integer', ['x', 1], ['y', 5], ['x', 2], ['x', 1]);
    const keys = toggleSort(toggleSort(toggleSort([], 0, false), 1, true), 1, true);
    expect(sortRows(result, [0, 1, 2, 3], keys)).toEqual([2, 0, 3, 1]);
    expect(toggleSort(keys, 1, false)).toEqual([]);
  });
});

const filterRows = (result: Table, filter: string) => applyFilter(result, filter).rows;

describe('filter', () => {
  const orders = table(
    'id:integer Name:text day:date',
    ['9007199254740993', 'Ann "A" Lee', '2024-06-01'],
    ['9007199254740992', '', '2024-06-02'],
    [9, null, '2024-07-01'],
    [10, 'null', null],
    [11, '=1+1 12:30', null],
  );

  test.each([
    ['', [0, 1, 2, 3, 4]],
    ['ann 06-01', [0]],
    ['id=9007199254740993', [0]],
    ['id > 9 id <= 11', [3, 4]],
    ['id<abc', []],
    ['id>', [0, 1, 2, 3, 4]],
    ['name=null', [2]],
    ['name!=null', [0, 1, 3, 4]],
    ['name="null"', [3]],
    ['name=""', [1]],
    ['name:lee', [0]],
    ['day>=2024-06-02', [1, 2]],
    ['12:30', [4]],
    ['=1+1', [4]],
    ['.*', []],
  ])('%j', (filter, rows) => {
    expect(filterRows(orders, filter)).toEqual(rows);
  });

  test.each([
    ["name='null'", [3]],
    ['name = \'Ann "A" Lee\'', [0]],
    ["name=''", [1]],
    ['id <> 9 AND id < 12', [3, 4]],
    ["id == '9'", [2]],
    ['id=9 or id=10 and name=x', [2]],
    ['(id=9 or id=10) and day is null', [3]],
    ['where not (id=9 or id=10) name is not null', [0, 1, 4]],
    ['not id>9', [2]],
    ["id in (9,10, '11')", [2, 3, 4]],
    ["name in ('null', null)", [2, 3]],
    ['id not in (9, 10)', [0, 1, 4]],
    ['id between 9 and 10 and name is null', [2]],
    ["name like 'A_n%'", [0]],
    ["name like 'a%'", []],
    ["name ilike '%lee'", [0]],
    ["name not like '%1+1%' and id>10", [0, 1]],
    ["day = date '2024-06-02'", [1]],
    ['`Name`:lee or 12:30', [0, 4]],
    ['id=9 and', [2]],
    ['id in (9, ', [2]],
    ["name='nu", []],
  ])('as in SQL: %s', (filter, rows) => {
    expect(filterRows(orders, filter)).toEqual(rows);
  });

  test.each([
    ["O'Brien", [0]],
    ["v='O''Brien'", [0]],
    ['utm=mail', [1]],
    ['not found', [2]],
    ['or', [3]],
    ['v=f(x),y', [4]],
  ])('text that resembles syntax: %s', (filter, rows) => {
    const texts = column('text', ["O'Brien", '/?utm=mail', 'not found', 'OR', 'f(x),y']);
    expect(filterRows(texts, filter)).toEqual(rows);
    expect(applyFilter(texts, filter).problem).toBeUndefined();
  });

  test.each([
    ['nmae=Ann', 'No column is named nmae.'],
    ['id=9 or nmae is null', 'No column is named nmae.'],
    ["nmae in ('a')", 'No column is named nmae.'],
    ["lower(name)='a'", 'No column is named lower(name).'],
    ['id<abc', 'abc is not a value of id (integer).'],
    ['day=2024-02-31', '2024-02-31 is not a value of day (date).'],
    ['day>"2024-06-01 00:00 Nowhere"', '2024-06-01 00:00 Nowhere is not a value of day (date).'],
    ['name is empty', 'After “is”, write null, not null, true or false.'],
    ['('.repeat(5000), 'The filter is nested too deeply.'],
  ])('says what is wrong with filter %#', (filter, problem) => {
    expect(applyFilter(orders, filter)).toEqual({ rows: [], problem });
  });

  describe.each(['', '.000', '.000000000000', '+09', '.000 UTC', '.000 America/New_York', '-03:30'])(
    'a timestamp that ends in %j',
    (suffix) => {
      const times = ['2024-05-31 23:59:59', '2024-06-01 00:00:00', '2024-06-01 12:30:00'];
      const result = column(
        'timestamp',
        times.map((time) => time + suffix),
      );
      test.each([
        ['v=2024-06-01', [1]],
        ['v<=2024-06-01', [0, 1]],
        ['v>2024-06-01', [2]],
        ['v>=2024-06', [1, 2]],
        ['v=2024-06-01 12:30', [2]],
        ["v='2024-06-01T12:30:00.0'", [2]],
        ['v<"2024-06-01 00:00:00.000000000001"', [0, 1]],
      ])('%s', (filter, rows) => expect(filterRows(result, filter)).toEqual(rows));
    },
  );

  test.each<[string, Cell[], string]>([
    ['timestamp', ['2024-06-01 09:00:00+09', '2024-06-01 00:00:00+09'], 'v=2024-06-01T00:00Z'],
    ['timestamp', ['2024-06-01 00:00:00 UTC', '2024-06-01 09:00:00 UTC'], 'v=2024-06-01 09:00 Asia/Tokyo'],
    ['date', ['2024-06-01', '2024-06-02'], "v='2024-06-01 00:00:00'"],
    ['time', ['09:00:00.000', '09:00:00.001'], 'v=9:00'],
    ['interval', ['10 days', '2 days'], 'v>1 week'],
    ['interval', ['1 12:00:00.000', '1 00:00:00.000'], "v=interval '36 hours'"],
    ['boolean', [true, false], 'v=TRUE'],
    ['boolean', [false, null], 'v is false'],
    ['float', ['NaN', 1], 'v=nan'],
  ])('%s %j: %s finds the first', (kind, cells, filter) => {
    expect(filterRows(column(kind, cells), filter)).toEqual([0]);
  });

  test('a term that is added restricts every alternative', () => {
    expect(filterRows(orders, withTerm('id=9 or id=10', 'day=null'))).toEqual([3]);
  });

  test('the term for a value that resembles syntax finds it', () => {
    const texts = column('text', ["'a'", 'a', 'b)', '(', 'or', '`a`']);
    texts.rows.forEach(([cell], index) => {
      expect(filterRows(texts, equalityTerm(texts.columns, 0, cell))).toEqual([index]);
    });
  });

  test('the term for a value finds that value alone', () => {
    orders.rows.forEach((row, index) => {
      expect(filterRows(orders, equalityTerm(orders.columns, 1, row[1]))).toEqual([index]);
    });
  });
});

describe('profile', () => {
  const profile = (kind: string, cells: Cell[]) => profileColumn(column(kind, []).columns[0], cells);

  test('counts and bounds are exact', () => {
    expect(profile('integer', ['9007199254740993', null, '9007199254740992', 3, 3])).toMatchObject({
      nulls: 1,
      distinct: 3,
      range: [3, '9007199254740993'],
    });
  });

  test('small integers get a bin each', () => {
    expect(profile('integer', [1, 1, 2, 4]).histogram?.map((bin) => bin.count)).toEqual([2, 1, 0, 1]);
  });

  test('the histogram holds each finite value once', () => {
    const { histogram, mean } = profile('float', [0, 0.5, 1, 'NaN', 'Infinity']);
    expect(histogram?.flatMap((bin, at) => (bin.count ? [at] : []))).toEqual([0, 10, 19]);
    expect(mean).toBe(0.5);
  });

  test('text has its commonest values, and the empty string is not NULL', () => {
    expect(profile('text', ['a', '', '', null])).toMatchObject({
      nulls: 1,
      commonest: [
        { value: '', count: 2 },
        { value: 'a', count: 1 },
      ],
    });
  });

  test('a column of NULLs has no range', () => {
    expect(profile('date', [null])).toEqual({ nulls: 1, distinct: 0, commonest: [] });
  });
});

describe('diff', () => {
  const pinned = table('id:integer v:decimal old:text', [1, '1.50', 'a'], [2, '2.00', 'a'], [3, null, 'a']);
  const current = table('id:integer new:text v:float', [4, 'b', 4], [2, 'b', 2.5], [1, 'b', 1.5]);

  test('pairs rows by key, whatever their order or the spelling of a number', () => {
    expect(guessKey(pinned, current)).toEqual(['id']);
    expect(diffTables(pinned, current, ['id'])).toMatchObject({
      rows: [
        [4, 4],
        [2, 2.5],
        [3, null],
      ],
      changes: [{ kind: 'added' }, { kind: 'changed', before: new Map([[1, '2.00']]) }, { kind: 'removed' }],
      unchanged: 1,
      addedColumns: ['new'],
      removedColumns: ['old'],
    });
  });

  test('with no key, duplicates count and NULL is not text', () => {
    const diff = diffTables(column('text', ['a', 'a', null]), column('text', ['a', 'null', '']), []);
    expect(diff.rows.flat()).toEqual(['null', '', 'a', null]);
    expect(diff.changes.map((change) => change.kind)).toEqual(['added', 'added', 'removed', 'removed']);
  });

  test('sees a change in the last digit of a big integer', () => {
    const diff = diffTables(
      column('integer', ['9007199254740993']),
      column('integer', ['9007199254740992']),
      [],
    );
    expect(diff.unchanged).toBe(0);
  });

  test('guesses a key of several columns', () => {
    const daily = table('day:date shop:text n:integer', ['2024-06-01', 'a', 1], ['2024-06-01', 'b', 1]);
    expect(guessKey(daily, daily)).toEqual(['day', 'shop']);
  });
});

describe('chart', () => {
  const sales = table(
    'day:date shop:text amount:decimal order_id:integer',
    ['2024-06-02', 'a', '0.10', 1],
    ['2024-06-01', 'b', '5.00', 2],
    ['2024-06-02', 'a', '0.20', 3],
    ['2024-06-03', 'a', null, 4],
  );
  const points = (data: ReturnType<typeof chartData>) =>
    data.series.map((series) => series.points.map((point) => `${point.x} ${point.exact}`));

  test('suggests a measure over time, not an id', () => {
    expect(suggestChart(sales)).toEqual({ type: 'line', x: 0, y: 2 });
  });

  test('a line runs in order of x, sums exactly, and says what it left out', () => {
    const data = chartData(sales, { type: 'line', x: 0, y: 2 });
    expect(points(data)).toEqual([['2024-06-01 5.00', '2024-06-02 0.30']]);
    expect(data).toMatchObject({ summed: true, omittedRows: 1 });
  });

  test('a scatter keeps each row, in a series for each value of the split', () => {
    const data = chartData(sales, { type: 'scatter', x: 3, y: 2, split: 1 });
    expect(points(data)).toEqual([['1 0.10', '3 0.20'], ['2 5.00']]);
  });

  test('bars over dates are in order of time', () => {
    const days = points(chartData(sales, { type: 'bar', x: 0 }));
    expect(days).toEqual([['2024-06-01 1', '2024-06-02 2', '2024-06-03 1']]);
  });

  test('with no measure, bars count rows', () => {
    expect(points(chartData(sales, { type: 'bar', x: 1 }))).toEqual([['a 3', 'b 1']]);
  });
});
