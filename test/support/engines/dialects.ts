import { behindProxy } from './proxy';
import { startBigQuery, startClickHouse, startSnowflake, startSpark } from './servers';
import { startRedshift } from './redshift';
import type { Engine } from './targets';

/** An expression, the type that its column has, and its cell. */
export type Value = [sql: string, type: string, cell: unknown];

export interface EngineCase {
  start(): Promise<Engine>;
  values: Value[];
  /** Gives the numbers from 0 up, in order. Where the engine streams, it would never end or would fail late. */
  numbers: string;
  /** The columns of a table of `1 as id` and a decimal `amount`. */
  columns: string[];
  decimal: string;
  /** The types of `values` that a template cannot use, because we do not know what dbt makes of them. */
  unknowable: string[];
  /** A faulty query, the word that is blamed, and what the message says. The emulators' own errors have no place. */
  faults: [sql: string, blamed: string | undefined, message: RegExp][];
}

const BIG = '9007199254740993';
const WIDE = '1234567890123456789012345678.0123456780';

export const ENGINES: Record<string, EngineCase> = {
  snowflake: {
    start: async () => behindProxy(await startSnowflake()),
    values: [
      ['7', 'NUMBER(38,0)', 7],
      [BIG, 'NUMBER(38,0)', BIG],
      [`'${WIDE}'::number(38,10)`, 'NUMBER(38,10)', WIDE],
      ['0.1::float + 0.2::float', 'FLOAT', 0.30000000000000004],
      ["'NaN'::float", 'FLOAT', 'NaN'],
      ["'売上 ''x'''", 'VARCHAR(16777216)', "売上 'x'"],
      ['true', 'BOOLEAN', true],
      ["'2024-02-29'::date", 'DATE', '2024-02-29'],
      ["'01:02:03.456789'::time", 'TIME(9)', '01:02:03.456789'],
      ["'2024-02-29 01:02:03.456789'::timestamp_ntz", 'TIMESTAMP_NTZ(9)', '2024-02-29 01:02:03.456789'],
      ["'2024-02-29 01:02:03+00:00'::timestamp_tz", 'TIMESTAMP_TZ(9)', '2024-02-29 01:02:03+00:00'],
      ["to_binary('00ff', 'hex')", 'BINARY(8388608)', '0x00ff'],
      [`parse_json('{"a":[${BIG}]}')`, 'VARIANT', `{"a":[${BIG}]}`],
    ],
    numbers: 'select seq4() as n from table(generator(rowcount => 2000)) order by n',
    decimal: 'number(10,2)',
    unknowable: ['FLOAT', 'BINARY(8388608)'],
    columns: ['ID INTEGER', 'AMOUNT NUMBER(10,2)'],
    faults: [['select 1,\n  nope', undefined, /^Binder Error.*NOPE/]],
  },
  bigquery: {
    start: async () => behindProxy(await startBigQuery()),
    values: [
      ['7', 'INT64', 7],
      [BIG, 'INT64', BIG],
      ["numeric '12345678901234567890.123456789'", 'NUMERIC', '12345678901234567890.123456789'],
      ['cast(0.1 as float64) + cast(0.2 as float64)', 'FLOAT64', 0.30000000000000004],
      ["cast('inf' as float64)", 'FLOAT64', 'Infinity'],
      ["'売上'", 'STRING', '売上'],
      ['true', 'BOOL', true],
      ["date '2024-02-29'", 'DATE', '2024-02-29'],
      ["time '01:02:03.456789'", 'TIME', '01:02:03.456789'],
      ["datetime '2024-02-29 01:02:03.456789'", 'DATETIME', '2024-02-29 01:02:03.456789'],
      ["timestamp '2024-02-29 10:02:03.456789+09:00'", 'TIMESTAMP', '2024-02-29 01:02:03.456789+00:00'],
      ["from_hex('00ff')", 'BYTES', '0x00ff'],
      [`[struct(${BIG} as a, 'x' as b)]`, 'ARRAY<STRUCT<a INT64, b STRING>>', [{ a: BIG, b: 'x' }]],
      ['[1, 2]', 'ARRAY<INT64>', [1, 2]],
    ],
    numbers: 'select n from unnest(generate_array(0, 1999)) as n order by n',
    decimal: 'numeric',
    unknowable: ['FLOAT64', 'BYTES', 'ARRAY<STRUCT<a INT64, b STRING>>'],
    columns: ['id INT64', 'amount NUMERIC'],
    faults: [['select 1,\n  nope', undefined, /nope/]],
  },
  redshift: {
    start: startRedshift,
    values: [
      ['7', 'integer', 7],
      [BIG, 'bigint', BIG],
      [`${WIDE}::numeric(38,10)`, 'numeric(38,10)', WIDE],
      ['0.1::float8 + 0.2::float8', 'double precision', 0.30000000000000004],
      ['0.1::real', 'real', 0.1],
      ["'NaN'::float8", 'double precision', 'NaN'],
      ["'売上 100%'::varchar(20)", 'character varying(20)', '売上 100%'],
      ['true', 'boolean', true],
      ["'2024-02-29'::date", 'date', '2024-02-29'],
      ["'01:02:03.456789'::time", 'time without time zone', '01:02:03.456789'],
      [
        "'2024-02-29 01:02:03.456789'::timestamp",
        'timestamp without time zone',
        '2024-02-29 01:02:03.456789',
      ],
      ["'2024-02-29 10:02:03+09'::timestamptz", 'timestamp with time zone', '2024-02-29 01:02:03+00:00'],
    ],
    numbers: 'select n, 1 / (5000 - n) from generate_series(0, 5000) as n',
    decimal: 'numeric(10,2)',
    unknowable: ['double precision'],
    columns: ['id integer', 'amount numeric(10,2)'],
    faults: [
      ['select 1,\n  nope', 'nope', /^column "nope" does not exist$/],
      ["select '𠮷',\n  (2 from t", 'from', /^syntax error at or near "from"$/],
    ],
  },
  clickhouse: {
    start: startClickHouse,
    values: [
      ['7', 'UInt8', 7],
      [`toInt128('-${BIG}${BIG}')`, 'Int128', `-${BIG}${BIG}`],
      [`toDecimal128('${WIDE}', 10)`, 'Decimal(38, 10)', WIDE],
      ['0.1 + 0.2', 'Float64', 0.30000000000000004],
      ['toNullable(toFloat32(0.1))', 'Nullable(Float32)', 0.1],
      ['-inf', 'Float64', '-Infinity'],
      ["toLowCardinality('売上 {a} 100%')", 'LowCardinality(String)', '売上 {a} 100%'],
      ['true', 'Bool', true],
      ["toDate('2024-02-29')", 'Date', '2024-02-29'],
      ["toDateTime('2024-02-29 01:02:03', 'UTC')", "DateTime('UTC')", '2024-02-29 01:02:03'],
      [
        "toDateTime('2024-02-29 01:02:03', 'Asia/Tokyo')",
        "DateTime('Asia/Tokyo')",
        '2024-02-29 01:02:03+09:00',
      ],
      [
        "toDateTime64('2024-02-29 01:02:03.456789012', 9, 'Asia/Tokyo')",
        "DateTime64(9, 'Asia/Tokyo')",
        '2024-02-29 01:02:03.456789012+09:00',
      ],
      ["unhex('00ff')", 'String', '00ff'],
      [`map('a', [${BIG}])`, 'Map(String, Array(UInt64))', { a: [BIG] }],
      ['[1, 2]', 'Array(UInt8)', [1, 2]],
    ],
    numbers: 'select number from system.numbers',
    decimal: 'Decimal(10, 2)',
    unknowable: [
      'Float64',
      "DateTime('Asia/Tokyo')",
      "DateTime64(9, 'Asia/Tokyo')",
      'Map(String, Array(UInt64))',
    ],
    columns: ['id UInt8', 'amount Decimal(10, 2)'],
    faults: [
      ["select '売上',\n  2 from where t x", 'x', /^Syntax error at/],
      ['select 1,\n  nope', 'nope', /^Unknown expression identifier `nope`/],
    ],
  },
  spark: {
    start: startSpark,
    values: [
      ['7', 'int', 7],
      [BIG, 'bigint', BIG],
      [WIDE, 'decimal(38,10)', WIDE],
      ['0.1d + 0.2d', 'double', 0.30000000000000004],
      ['0.1f', 'float', 0.1],
      ["double('NaN')", 'double', 'NaN'],
      ["'売上 100%'", 'string', '売上 100%'],
      ['true', 'boolean', true],
      ["date '2024-02-29'", 'date', '2024-02-29'],
      ["timestamp '2024-02-29 01:02:03.456789'", 'timestamp', '2024-02-29 01:02:03.456789'],
      ["x'00ff'", 'binary', '0x00ff'],
      [`array(named_struct('a', ${BIG}))`, 'array', `[{"a":${BIG}}]`],
    ],
    numbers: 'select id from range(1000000000000)',
    decimal: 'decimal(10,2)',
    unknowable: ['double', 'binary'],
    columns: ['id int', 'amount decimal(10,2)'],
    faults: [
      ['select 1,\n  nope', 'nope', /^\[UNRESOLVED_COLUMN[^\n]*$/],
      ['select 1,\n  2 3 from t', '3', /^\[PARSE_SYNTAX_ERROR][^\n]*$/],
    ],
  },
};
