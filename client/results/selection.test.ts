import { expect, test } from 'vitest';
import { afterChange, onlyOccurrence } from './selection';

const TEXT = 'a; select 10; b';
const SELECTED = { start: 3, end: 12 };

test.each([
  ['before it', 0, 1, 'long', 'select 10'],
  ['that ends at its start', 1, 2, '', 'select 10'],
  ['inside it', 10, 1, '22', 'select 220'],
  ['of all of it', 3, 9, 'from t', 'from t'],
  ['typed at its end', 12, 0, '0', 'select 100'],
  ['of a new line at its end', 12, 0, '\r\n', 'select 10'],
  ['that starts at its end', 12, 1, '', 'select 10'],
  ['after it', 14, 1, 'long', 'select 10'],
  ['across its start', 1, 4, '', undefined],
  ['of the whole text', 0, 15, 'x', undefined],
])('a selection after a change %s', (_, rangeOffset, rangeLength, text, expected) => {
  const changed = TEXT.slice(0, rangeOffset) + text + TEXT.slice(rangeOffset + rangeLength);
  const moved = afterChange(SELECTED, { rangeOffset, rangeLength, text });
  expect(moved && changed.slice(moved.start, moved.end)).toBe(expected);
});

test('a cursor moves, and never becomes a selection', () => {
  const typed = { rangeOffset: 3, rangeLength: 0, text: 'xy' };
  expect(afterChange({ start: 3, end: 3 }, typed)).toEqual({ start: 5, end: 5 });
});

test('text is found again only where there is no doubt', () => {
  expect(onlyOccurrence(TEXT, 'select 10')).toEqual(SELECTED);
  expect([onlyOccurrence(TEXT, ';'), onlyOccurrence(TEXT, 'z')]).toEqual([undefined, undefined]);
});
