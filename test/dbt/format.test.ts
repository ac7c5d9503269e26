import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { install } from '../../scripts/toolchain/install';
import { pythonPath } from '../../scripts/toolchain/paths';
import { run } from '../../scripts/toolchain/processes';
import { formatFile } from '../../server/runs/format';
import { lintFile } from '../../server/runs/sqlfluff';
import { openFixture } from '../support/workspace';

const MODEL = "models/-o'dd name.sql";

async function format(sql: string, files = '', PATH = dirname(pythonPath('formatters'))): Promise<string> {
  const fixture = await openFixture(`//- ${MODEL}\nselect 1\n${files}`, { trusted: true, env: { PATH } });
  fixture.edit(MODEL, sql);
  const [change] = await formatFile(fixture.session, fixture.path(MODEL));
  return sql.slice(0, change.start) + change.text + sql.slice(change.end);
}

beforeAll(() => install('formatters'));

test('sqlfmt formats the unsaved text, and keeps its line ends', async () => {
  expect(await format("-- 𠮷\r\nSELECT   a\r\nFROM {{ref('b')}}")).toBe(
    '-- 𠮷\r\nselect a from {{ ref("b") }}\r\n',
  );
});

test("a project's sqlfluff is used, and never with its dbt templater", async () => {
  const config = '//- .sqlfluff\n[sqlfluff]\ntemplater = dbt\n';
  expect(await format("select a   from {{ ref('b') }}", config)).toBe("select a from {{ ref('b') }}\n");
});

test('a failure and a missing formatter each say so', async () => {
  await expect(format('select )')).rejects.toThrow(/sqlfmt could not format this file: .*bracket/);
  await expect(format('select 1', '', '')).rejects.toThrow('pip install shandy-sqlfmt');
});

test("sqlfluff's findings in the compiled SQL are those that it makes of the template", async () => {
  const sql = `{{ config(materialized='table') }}

{% set names = ['a', 'b'] %}

SELECT  -- 𠮷
    '𠮷' as kanji,  id,
    {% for name in names %}
        sum(x) {{ name }}_total,
        MAX(x) as {{ name }}_most,
    {% endfor %}
      count(*) as n -- noqa: LT02
from {{ ref('a_model_with_a_name_so_long_that_its_relation_runs_past_the_limit') }}
where id = NULL
group by 1,2
`;
  const config =
    '[sqlfluff]\ntemplater = dbt\nmax_line_length = 85\n[sqlfluff:rules:capitalisation.keywords]\ncapitalisation_policy = lower\n';
  const files = `//- .sqlfluff\n${config}//- models/a_model_with_a_name_so_long_that_its_relation_runs_past_the_limit.sql\n`;
  const PATH = dirname(pythonPath('formatters'));
  const fixture = await openFixture(`//- ${MODEL}\n${sql}${files}`, { trusted: true, env: { PATH } });
  const args = ['lint', fixture.path(MODEL), '--templater=jinja', '--dialect=trino', '--format=json'];
  const [{ violations }] = JSON.parse(
    (await run(join(PATH, 'sqlfluff'), args, { cwd: fixture.root })).stdout,
  );
  const unsaved = sql.replaceAll('\n', '\r\n');
  fixture.edit(MODEL, unsaved);
  const found = (await lintFile(fixture.session, fixture.path(MODEL))).map(({ message, place }) => {
    const lines = unsaved.slice(0, place.start).split('\n');
    return `${lines.length}:${[...lines.at(-1)].length + 1} ${message}`;
  });
  const expected = violations.map(
    (each) => `${each.start_line_no}:${each.start_line_pos} ${each.code}: ${each.description}`,
  );
  expect(expected.length).toBeGreaterThan(4);
  expect(found).toEqual(expected);

  fixture.write('.sqlfluff', undefined);
  expect(await lintFile(fixture.session, fixture.path(MODEL))).toEqual([]);
});
