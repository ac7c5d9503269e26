import { expect, test } from 'vitest';
import { openFixture } from '../../test/support/workspace';
import { PROJECT_LIMITS } from '../base/limits';

const aliases = Array.from(
  { length: 9 },
  (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(10)}]`,
);

test.each(
  [
    ['models/huge.sql', 'x'.repeat(PROJECT_LIMITS.fileBytes + 1), /larger than 16 MB/],
    ['models/huge.yml', '#'.repeat(PROJECT_LIMITS.fileBytes + 1), /larger than 16 MB/],
    ['models/deep.yml', `models: ${'['.repeat(100_000)}`, /nesting|depth/i],
    ['models/aliases.yml', ['a0: &a0 [x]', ...aliases].join('\n'), /aliases expand past the limit/],
    ['models/circular.yml', 'models: &self [*self]', /aliases expand past the limit/],
    ['models/nested.sql', `{{ ${'('.repeat(100_000)} }}`, /200/],
    ['models/output.sql', "{% for i in range(99999) %}{{ 'x' * 99999 }}{% endfor %}", /32,000,000/],
    [
      'models/growing.sql',
      '{% set all = [0] %}{% for i in range(99) %}{% do all.extend(all) %}{% endfor %}',
      /2,000,000/,
    ],
    ['models/pattern.sql', "{{ modules.re.match('(a+)+$', 'a' * 50 ~ 'b') }}", /regular expression/],
  ].map(([file, text, message]) => ({ file, text, message })),
)('$file is refused by name, and the rest still compiles', async ({ file, text, message }) => {
  const { session, write, node, path } = await openFixture('//- models/fine.sql\nselect 1');
  write(file, text);
  const problems = session.project.problems();
  expect(problems.map(({ place }) => place.file)).toEqual([path(file)]);
  expect(problems[0].message).toMatch(message);
  expect(session.analysis.compiler.compile(node('fine')).sql).toBe('select 1');
});
