import { expect, test } from 'vitest';
import { parseSelection } from './syntax';

test('each criterion, value and error has its place in the text', () => {
  const text = '2+tag:a+,@売上\n  b+1 --exclude=path:x/y --state z';
  const { select, exclude, errors } = parseSelection(text);
  const at = ({ start, end }) => text.slice(start, end);
  expect(select.map((criteria) => criteria.map(at))).toEqual([['2+tag:a+', '@売上'], ['b+1']]);
  expect([...select, ...exclude].flat().map(({ value }) => at(value))).toEqual(['a', '売上', 'b', 'x/y']);
  expect(select.flat()).toMatchObject([
    { method: 'tag', parents: 2, children: Infinity },
    { childrensParents: true },
    { parents: 0, children: 1 },
  ]);
  expect(errors.map(at)).toEqual(['--state']);
});
