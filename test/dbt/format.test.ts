import { dirname } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { install } from '../../scripts/toolchain/install';
import { pythonPath } from '../../scripts/toolchain/paths';
import { formatFile } from '../../server/runs/format';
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
