import { dialect, words } from '../../sql/dialect';

const LEXICON = {};

export const TRINO = dialect('trino', LEXICON, {
  checksNames: true,
  lowercases: 'all',
  reservedWords:
    words(`alter constraint cube current_user deallocate delete describe drop escape execute extract
    grouping insert listagg localtime localtimestamp normalize prepare recursive rollup skip trim unnest`),
  pseudoColumns: /^\$/,
  lateralAliases: false,
  groupingAliases: 'none',
  usingHidesKeys: true,
  fullColumnLists: true,
  tableArguments: true,
  keywordArguments: false,
  typedLiterals: true,
});
