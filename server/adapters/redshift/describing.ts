import { DESCRIBING, type Describing } from '../describing';

export const describing: Describing = {
  ...DESCRIBING,
  // Redshift gives few of its errors a position.
  blamesQuery: (message, hasPosition) =>
    hasPosition ||
    /^(?:column|function|operator|relation|type) .*does not exist|must appear in the GROUP BY|is ambiguous|cannot be matched|^syntax error/.test(
      message,
    ),
  // A query of no table runs on the leader node, which lacks some functions.
  standInErrors:
    /at least one user created table|not supported on (?:the )?leader|^function (?:listagg|median|percentile_\w+|getdate)\(/i,
};
