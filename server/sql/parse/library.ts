import type * as Polyglot from '@polyglot-sql/sdk';

export type Library = Pick<typeof Polyglot, 'parse' | 'generateDataType'>;

/** The parser's own tree: each node is an object with one key, its kind. */
export type Tree = Extract<Polyglot.ParseResult, { success: true }>['ast'][number];

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

export type TreeOf<Kind extends KeysOf<Tree>> = Extract<Tree, Record<Kind, unknown>>[Kind];

export type Identifier = TreeOf<'identifier'>;
