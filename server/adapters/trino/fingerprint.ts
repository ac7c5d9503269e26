import type { ResultColumn } from '../../warehouse/types';

type Column = Pick<ResultColumn, 'name' | 'type'>;

/**
 * A query for one row: the count of a relation's rows, and two sums of the halves of each row's hash.
 * A sum ignores order and, unlike an exclusive or, counts duplicates. Undefined for other adapters.
 */
export function fingerprintSql(
  adapterType: string,
  relation: string,
  columns: readonly Column[],
): string | undefined {
  return QUERIES.get(adapterType)?.(relation, columns);
}

export function canFingerprint(adapterType: string): boolean {
  return QUERIES.has(adapterType);
}

const QUERIES = new Map<string, (relation: string, columns: readonly Column[]) => string>([
  ['trino', trinoQuery],
  ['duckdb', duckDbQuery],
  ['postgres', postgresQuery],
  ['bigquery', bigQueryQuery],
]);

/** Trino's own `checksum` hashes NULL as it does 0, and misses values that two rows have swapped. */
function trinoQuery(relation: string, columns: readonly Column[]): string {
  const row = trinoList(columns.map(({ name, type }) => trinoText(quoted(name), type, 0)));
  const half = (start: number): string =>
    `sum(cast(from_big_endian_64(substr(digest, ${start}, 8)) as decimal(38, 0)))`;
  return `select count(*), ${half(1)}, ${half(9)} from (select md5(to_utf8(${row})) as digest from ${relation})`;
}

/** An expression for a value as text that loses nothing, or NULL. */
function trinoText(value: string, type: string, depth: number): string {
  const [, name = type, inside = ''] = /^(array|map|row)\((.*)\)$/s.exec(type) ?? [];
  const item = `item${depth}`;
  const fields = (of: string): string =>
    trinoList(
      typesIn(inside).map((field, index) =>
        trinoText(`${of}[${index + 1}]`, field.replace(/^("([^"]|"")*"|\w+) /, ''), depth + 1),
      ),
    );
  switch (name) {
    case 'array':
      return asJson(`transform(${value}, ${item} -> ${trinoText(item, inside, depth + 1)})`);
    case 'map':
      return asJson(`array_sort(transform(map_entries(${value}), ${item} -> ${fields(item)}))`);
    case 'row':
      return `if(${value} is not null, ${fields(value)})`;
    // As text, a real keeps only seven digits.
    case 'real':
      return `to_hex(to_ieee754_32(${value}))`;
    case 'double':
      return `to_hex(to_ieee754_64(${value}))`;
    case 'varbinary':
      return `to_hex(${value})`;
    case 'json':
      return `json_format(${value})`;
    default:
      return `cast(${value} as varchar)`;
  }
}

/** Trino refuses a longer array literal than 254. */
const TRINO_LIST_LENGTH = 100;

function trinoList(texts: readonly string[]): string {
  if (texts.length <= TRINO_LIST_LENGTH) return asJson(`array[${texts.join(', ')}]`);
  return `${trinoList(texts.slice(0, TRINO_LIST_LENGTH))} || ${trinoList(texts.slice(TRINO_LIST_LENGTH))}`;
}

function asJson(array: string): string {
  return `json_format(cast(${array} as json))`;
}

/** Splits `a integer, b decimal(4, 2)` at its outer commas. */
function typesIn(list: string): string[] {
  const types = [''];
  let depth = 0;
  for (const [piece] of list.matchAll(/"[^"]*"|./gs)) {
    if (piece === '(') depth++;
    if (piece === ')') depth--;
    if (piece === ',' && depth === 0) types.push('');
    else types[types.length - 1] += piece;
  }
  return types.map((type) => type.trim());
}

function duckDbQuery(relation: string, columns: readonly Column[]): string {
  // A nested value's text may leave its strings unquoted, and its JSON rounds decimals. Together they are exact.
  const texts = columns.flatMap(({ name, type }) => [
    `${quoted(name)}::varchar`,
    ...(/\]$|^(struct|map|union|variant)/i.test(type) ? [`to_json(${quoted(name)})::varchar`] : []),
  ]);
  const half = (start: number): string => `sum(('0x' || substr(digest, ${start}, 16))::ubigint)`;
  const digest = `md5(to_json([${texts.join(', ')}])::varchar)`;
  return `select count(*), ${half(1)}, ${half(17)} from (select ${digest} as digest from ${relation})`;
}

function postgresQuery(relation: string): string {
  const half = (start: number): string => `sum(('x' || substr(digest, ${start}, 16))::bit(64)::bigint)`;
  // `offset 0` keeps the planner from hashing each row twice.
  const digests = `select md5(row(scanned.*)::text) as digest from ${relation} as scanned offset 0`;
  return `select count(*), ${half(1)}, ${half(17)} from (${digests}) as digests`;
}

/** Written from BigQuery's reference. It has not been run against the service. */
function bigQueryQuery(relation: string): string {
  const half = (salt: string): string => `sum(cast(farm_fingerprint(concat('${salt}', text)) as bignumeric))`;
  const texts = `select to_json_string(headwater_row) as text from ${relation} as headwater_row`;
  return `select count(*), ${half('a')}, ${half('b')} from (${texts})`;
}

function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
