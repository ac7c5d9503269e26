import { expect, test } from 'vitest';
import { locatedByMessage } from './locations';

const SQL = 'select 1,\n  nope, twice, twice';

test.each([
  [
    "SQL compilation error: error line 2 at position 2\ninvalid identifier 'NOPE'",
    "SQL compilation error:\ninvalid identifier 'NOPE'",
    12,
  ],
  [
    "SQL compilation error:\nsyntax error line 2 at position 2 unexpected 'nope'.",
    "SQL compilation error:\nsyntax error unexpected 'nope'.",
    12,
  ],
  ['Unrecognized name: nope at [2:3]', 'Unrecognized name: nope', 12],
  ['column "nope" does not exist in orders', 'column "nope" does not exist in orders', 12],
  ['column "twice" does not exist in orders', 'column "twice" does not exist in orders', undefined],
  ['syntax error at or near "("', 'syntax error at or near "("', undefined],
])('%j is placed', (message, rest, offset) => {
  expect(locatedByMessage(message, SQL)).toMatchObject({ message: rest, offset });
});
