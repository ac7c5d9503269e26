import { expect, test } from 'vitest';
import { predict } from './schemaChange';

// DuckDB's merge succeeds with a column removed, and only the plan can tell.
test('without a plan, only the option `fail` is sure to fail', () => {
  const change = { added: [], removed: ['name'], needsRefresh: false };
  expect(predict({ ...change, option: 'ignore' })).toMatchObject({ fails: true, isGuess: true });
  expect(predict({ ...change, option: 'fail' })).toMatchObject({ fails: true, isGuess: false });
});
