import type { FaultKind } from './faults';
import type { Lexicon } from './tokens';

/** How one warehouse's SQL is written and what its names mean. An optional feature is off unless it is set. */
export interface SqlDialect {
  /** Tells it from the other dialects, in the keys of caches. */
  name: string;
  /** The parser's name for it. */
  grammar: string;
  sqlfluffName: string;
  /** Its own lexicon comes first. An unknown warehouse has every lexicon that it might use. */
  lexicons: readonly [Lexicon, ...Lexicon[]];
  /** Its naming rules are known well enough to report an unknown column. */
  checksNames?: boolean;
  /** The mistakes that the warehouse is known to refuse. No other is reported. */
  refuses: readonly FaultKind[];
  /** The grammar was compared with the engine's. Otherwise a syntax error counts only if the parser fails too. */
  hasVerifiedGrammar?: boolean;
  /** The warehouse may not look into a CTE that nothing reads. */
  skipsUnusedCtes?: boolean;
  /** A table that is grouped by its primary key may give its other columns. */
  groupsByPrimaryKey?: boolean;
  /** Names that differ in case differ, quoted or not. */
  isCaseSensitive?: boolean;
  /** A setting of the warehouse makes it ignore the case of quoted names. */
  mayIgnoreCase?: boolean;
  /** Which names the warehouse turns to lower case. */
  lowercases?: 'all' | 'unquoted';
  /** The warehouse turns unquoted names to upper case. */
  uppercases?: boolean;
  /** The mark around a quoted name, and how that mark is written inside one. */
  nameQuote: { mark: string; escape: 'doubled' | 'backslash' };
  /** The reserved words beyond those that all dialects share. */
  reservedWords: readonly string[];
  /** Columns that exist without being listed, and words that look like columns. */
  pseudoColumns?: RegExp;
  /** `seq.nextval` reads a sequence. */
  sequenceFields?: boolean;
  /** A select item, or `where`, may use an earlier item's alias. */
  lateralAliases: boolean;
  /** An alias may be given to any expression, also in `with`, and be used anywhere in the query. */
  globalAliases?: boolean;
  /** `group by`, `having` and `qualify` may use an alias, and whether it hides a column. */
  groupingAliases: 'none' | 'first' | 'afterListed';
  /** `on` may use the aliases of the select list. */
  joinAliases?: boolean;
  /** A table's alias, on its own, is the whole row. */
  rowVariables?: boolean;
  /** The built-in functions of a whole row, for which `t.f` means `f(t)` if `t` has no such column. */
  rowFunctions?: readonly string[];
  /** A quoted table name may hold dots, `from t, t.items` unnests, and no column is qualified by a schema. */
  pathExpressions?: boolean;
  /** `from t, t.items` unnests, though schemas qualify names too. */
  unnestsPaths?: boolean;
  /** The functions that give a select list any number of columns. */
  spreadingFunctions?: readonly string[];
  /** The functions whose first argument, or the right side of whose operator, may name a table or a type. */
  nameOperands?: RegExp;
  /** A subquery in `from` is lateral without the keyword. */
  implicitLateral?: boolean;
  /** In `*`, the keys of `using` stay at their place in the left table. Otherwise they come first. */
  usingKeysInPlace?: boolean;
  /** `t.*` leaves out the keys of `using`. */
  usingHidesKeys?: boolean;
  /** `a::int` is named `a`. */
  castsKeepNames?: boolean;
  /** The second `a` of a select list is named `a_1`. */
  numbersDuplicates?: boolean;
  /** The names of the columns of `values`. */
  valuesColumns?: { prefix: string; first: number };
  /** The column list of a table function or `unnest` must name every column. */
  fullColumnLists?: boolean;
  /** The `x` of `unnest(…) x` or `generate_series(…) x` names the element. */
  aliasNamesElement?: boolean;
  /** `unnest` spreads a struct into columns in the select list, and not in `from`. */
  unnestsStructs?: boolean;
  /** The default name of the column that numbers unnested rows. */
  ordinalityName: string;
  /** `unpivot` puts the value columns before the name column. */
  unpivotValuesFirst?: boolean;
  /** The arguments of a table function name tables and their columns. */
  tableArguments?: boolean;
  /** A function that the parser does not know may take a bare keyword, as in `f(day, x)`. */
  keywordArguments: boolean;
  /** `x.upper()` calls a function on `x`. Otherwise `x` is the function's schema. */
  methodCalls?: boolean;
  /** Any type may introduce a literal, as in `uint256 '1'`. */
  typedLiterals?: boolean;
  /** A lambda's parameter may have a type. */
  typedLambdas?: boolean;
  /** `//` divides. */
  integerDivision?: boolean;
  /** Statements need no `;` between them. */
  optionalSemicolons?: boolean;
  /** Of the configs `partition_by` and `cluster_by`, those that the adapter writes into `create table`. */
  layoutKeys?: readonly string[];
  /** The default of a seed's `quote_columns`. */
  quotesSeedColumns: boolean;
}

export const words = (text: string): string[] => text.split(/\s+/);
export const wordSet = (text: string): Set<string> => new Set(words(text));

export const TAGGED_DOLLARS = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/y;
export const HASH_COMMENT = /(?:--|#)[^\r\n]*/y;
export const BACKTICKS = { mark: '`', escape: 'doubled' } as const;

export const GENERIC: SqlDialect = {
  name: 'generic',
  grammar: 'generic',
  sqlfluffName: 'ansi',
  lexicons: [{}],
  refuses: [],
  nameQuote: { mark: '"', escape: 'doubled' },
  reservedWords: words('asc check column default desc key primary unique user'),
  lateralAliases: true,
  groupingAliases: 'afterListed',
  ordinalityName: 'ordinality',
  keywordArguments: true,
  quotesSeedColumns: true,
};

export function dialect(grammar: string, lexicon: Lexicon, differences?: Partial<SqlDialect>): SqlDialect {
  return { ...GENERIC, grammar, sqlfluffName: grammar, lexicons: [lexicon], ...differences };
}
