import type { Verdict } from './measure';

/** How Trino, DuckDB and Postgres word the errors that rest on types, or on which functions and types exist. */
const NEEDS_TYPES = new RegExp(
  [
    'name=(?:TYPE_MISMATCH|TYPE_NOT_FOUND|FUNCTION_NOT_FOUND|AMBIGUOUS_FUNCTION_CALL|INVALID_(?:LITERAL|FUNCTION_ARGUMENT|CAST_ARGUMENT))',
    'No function matches|(?:Function|Type) with name|Conversion Error|Cannot (?:compare|mix) values|Cannot extract field',
    'Could not choose a best candidate|Cannot deduce template type',
    '(?:function|type) .* does not exist|operator (?:does not exist|is not unique)|must be type|cannot be matched',
    'invalid input syntax for|cannot cast type',
  ].join('|'),
);

export interface Score {
  mutants: Verdict[];
  /** The mutants that the engine refuses, and of those the ones that it refuses whatever the types. */
  refused: Verdict[];
  needNoTypes: Verdict[];
  missedOffline: Verdict[];
  missedConnected: Verdict[];
  /** Among mutants and the project's own models alike. */
  falseOffline: Verdict[];
  falseConnected: Verdict[];
}

export function score(verdicts: readonly Verdict[]): Score {
  const mutants = verdicts.filter(({ mutation }) => mutation);
  const refused = mutants.filter(({ engine }) => engine);
  const needNoTypes = refused.filter(({ engine }) => !NEEDS_TYPES.test(engine!));
  return {
    mutants,
    refused,
    needNoTypes,
    missedOffline: needNoTypes.filter(({ offline }) => !offline),
    missedConnected: refused.filter(({ connected }) => !connected),
    falseOffline: verdicts.filter(({ engine, offline }) => offline && !engine),
    falseConnected: verdicts.filter(({ engine, connected }) => connected && !engine),
  };
}
