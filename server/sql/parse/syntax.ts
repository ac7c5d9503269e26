import type { Range } from '../types';

/** A query, reduced to what decides its columns and their lineage. */
export interface Query {
  ctes: readonly CommonTable[];
  /** ClickHouse's `with 1 as k`. */
  scalars?: readonly Item[];
  recursive: boolean;
  body: Select | SetOperation | Values | { kind: 'nested'; query: Query } | Unreadable;
  orderBy: readonly Expression[];
  /** Whether the order decides which rows there are. */
  limited: boolean;
}

export interface CommonTable {
  name: Name;
  columns: readonly Name[];
  query: Query;
}

export interface Name {
  /** Without quotes, and in lower case where the warehouse would make it so. */
  text: string;
  quoted?: boolean;
  range?: Range;
}

export interface Select {
  kind: 'select';
  items: readonly Item[];
  from: readonly Join[];
  where: readonly Expression[];
  groupBy: readonly Expression[] | 'all';
  /** `having` and `qualify`. */
  having: readonly Expression[];
  distinct: boolean;
  distinctOn: readonly Expression[];
  windows: readonly (readonly [string, Expression])[];
  /** BigQuery's `select as struct` and `select as value`. */
  shape?: 'struct' | 'value';
}

export interface Item {
  kind: 'item';
  expression: Expression;
  alias?: Name;
  /** The names of Trino's `t.* as (a, b)`. */
  columns?: readonly Name[];
}

export interface Star {
  kind: 'star';
  of?: Expression;
  /** Each name may be qualified by a table. */
  except?: readonly (readonly Name[])[];
  replace?: readonly Item[];
  rename?: readonly (readonly [Name, Name])[];
  /** Which of the columns it keeps: those that match a regular expression, or those of a list. */
  matching?: string | string[] | Unreadable;
  /** DuckDB's `columns(…)`: the select item around it is repeated for each column. */
  repeats?: boolean;
}

export interface SetOperation {
  kind: 'union' | 'intersect' | 'except';
  left: Query;
  right: Query;
  distinct: boolean;
  /** Which columns a match by name keeps. Absent when columns match by position. */
  byName?: 'all' | 'left' | 'common';
}

export interface Values {
  kind: 'values';
  rows: readonly (readonly Expression[])[];
  /** Spark's `values (1) as t(a)`. */
  columns: readonly Name[];
}

export interface Unreadable {
  kind: 'unreadable';
  reason: string;
  /** Set when it stands for text that did not parse. */
  range?: Range;
}

/** An entry of `from`, with how it joins those before it. */
export interface Join {
  item: FromItem;
  /** `semi` covers anti joins too: neither adds columns. */
  side: 'inner' | 'left' | 'right' | 'full' | 'semi';
  on: readonly Expression[];
  using: readonly Name[] | 'natural';
}

export type FromItem = { alias?: Name; columns: readonly Name[] } & (
  | { kind: 'table'; parts: readonly Name[] }
  | { kind: 'query'; query: Query; lateral: boolean }
  | { kind: 'joins'; joins: readonly Join[] }
  | { kind: 'unnest'; arrays: readonly Expression[]; ordinality: boolean; offset?: Name }
  | { kind: 'arrayJoin'; arrays: readonly Item[] }
  | { kind: 'function'; name: string; args: readonly Expression[]; listsAllColumns?: boolean }
  | { kind: 'pivot'; input: FromItem; uses: readonly Expression[]; groupBy?: readonly Expression[] }
  | { kind: 'unpivot'; input: FromItem; uses: readonly Expression[]; label: Name; values: readonly Name[] }
  | Unreadable
);

export type Expression =
  | { kind: 'name'; parts: readonly Name[] }
  | { kind: 'field'; of: Expression; name: Name }
  | { kind: 'struct'; fields: readonly Item[] }
  | { kind: 'lambda'; parameters: readonly Name[]; body: Expression }
  | { kind: 'subquery'; query: Query; exists: boolean }
  | { kind: 'window'; name: string }
  | Star
  | { kind: 'number'; value: number }
  | Call
  | Unreadable;

/** Any function, operator or literal. */
export interface Call {
  kind: 'call';
  name: string;
  args: readonly Expression[];
  /** The type that a cast gives. */
  type?: string;
  aggregate?: boolean;
  /** A function whose arguments may be keywords, for all that the parser knows. */
  bareWords?: boolean;
}
