import { expect, test } from 'vitest';
import { generateYaml } from '../../../test/dbt/yaml/generate';
import { eachScalar, parseYaml, scalarAt } from '.';

test.each([
  ['an open quote', 'description: "half', '"half', /quote is not closed/],
  ['an open bracket', 'tests: [unique,', '- name: b', /cannot start with '-'/],
  ['an open brace', 'config: { alias: x\n    meta: {}', ': {}', /expected ',' or '}'/],
  ['a key with no colon', 'descr', 'descr', /expected ':'/],
  ['a first key with no colon', 'config:\n      mat\n      alias: x', 'mat', /expected ':'/],
  ['a key too deep', '  description: x', 'description: x', /indentation/],
  ['a colon in a value', 'description: note: x', ': x', /needs quotes/],
  ['a tab', '\tdescription: x', '\tdescription', /tab/],
  ['an unknown alias', 'description: *secret', '*secret', /^this alias names no anchor above it$/],
])('%s is located, and the entries around it are kept', (_, line, at, message) => {
  const text = `models:\n  - name: a\n    ${line}\n  - name: b\n    tags: [\n    x\n    ]\n    description: "{{ doc('b') }}"\n`;
  const { root, fault } = parseYaml(text);
  expect(fault?.message).toMatch(message);
  expect(fault?.offset).toBe(text.indexOf(at));
  expect(scalarAt(root, 'models', 0, 'name')?.value).toBe('a');
  expect(scalarAt(root, 'models', 1, 'tags', 0)?.value).toBe('x');
  expect(scalarAt(root, 'models', 1, 'description')?.value).toBe("{{ doc('b') }}");
});

test('any text gives a tree whose scalars are in order and where they say', () => {
  const misplaced = generateYaml(7, 3000).filter((text) => {
    let [last, isWrong] = [0, false];
    eachScalar(parseYaml(text).root, ({ start, end, value, style }) => {
      const isVerbatim = style === 'plain' && !/\s/.test(value);
      isWrong ||=
        start < last || end < start || end > text.length || (isVerbatim && text.slice(start, end) !== value);
      last = end;
    });
    return isWrong;
  });
  expect(misplaced).toEqual([]);
});

test.each(['[', '- ', '? ', '!a\n', 'a: [\n', 'a: "\n', "a: '\n b", 'a\n b: '])(
  '%j repeated is a fault, not a crash',
  (piece) => {
    expect(parseYaml(`x:\n ${piece.repeat(20_001)}`).fault).toBeDefined();
  },
);
