import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Checker } from '../../../server/checks';
import { findDbt } from '../../../server/dbt';
import { copyProject, plainDbtPath, temporaryFolder } from '../../support';
import { openFixture } from '../../support/workspace';
import { BASE, type Case, CASES } from './cases';
import { Comparison } from './comparison';
import { mutationsOf } from './mutations';

/** Another dbt to put the cases to, in place of the pinned one. It needs dbt-duckdb or dbt-trino. */
const { PARSING_DBT = '' } = process.env;

function compareWith(dbt: string, target: object = { type: 'duckdb' }): Comparison {
  const profiles = JSON.stringify({ shop: { target: 'dev', outputs: { dev: target } } });
  return new Comparison({ root: temporaryFolder({ ...BASE, 'profiles.yml': profiles }), dbt });
}

const unmarked = (files: Case): Case =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [file, text.replace(/[«»]/g, '')]));

describe.skipIf(PARSING_DBT)('against dbt parse', () => {
  let comparison: Comparison;
  beforeAll(() => void (comparison = compareWith(plainDbtPath())));
  afterAll(() => comparison.close());

  test.each(Object.entries(CASES))('%s', async (_name, files) => {
    const { outcome, errors, refusal } = await comparison.compare(unmarked(files));
    const marked = Object.entries(files).flatMap(([file, text]) =>
      [...text.matchAll(/«(.*?)»/g)].map(([, word]) => `${file} ${word}`),
    );
    expect(outcome, refusal ?? errors[0]?.message).toBe(marked.length > 0 ? 'both refuse' : 'both accept');
    expect([...new Set(errors.map(({ file, text }) => `${file} ${text}`))]).toEqual([...new Set(marked)]);
  });

  test('no error is left once the changes are undone', async () => {
    expect(await comparison.errors({})).toEqual([]);
  });

  test.each([
    ['id,name\r\n1,"a,\r\n""b"""\r\n2,c\r\n', []],
    ['id,name\n1,5"\n2,b,c\n', ['2,b,c']],
  ])('the seed %j has the errors %j', async (text, rows) => {
    const { outcome, errors } = await comparison.compare({ 'seeds/s.csv': text }, ['seed']);
    expect(errors.map((error) => error.text)).toEqual(rows);
    expect(outcome).toMatch(/^both/);
  });

  test('an open file has its error and its fix without a pass over the project', async () => {
    const { project, analysis } = comparison.session;
    const file = `${project.root}/models/m.sql`;
    const findings = async (text?: string) => {
      project.files.setBuffer(project.files.real(file), text);
      return new Checker(analysis, { onError: expect.unreachable as () => void }).file(
        project.files.real(file),
        AbortSignal.timeout(60_000),
      );
    };
    await comparison.errors({});
    const [finding] = await findings("{{ config(on_configuration_change='aply') }}");
    expect(finding?.fixes?.[0]?.edits).toMatchObject([{ start: 35, end: 39, text: 'apply' }]);
    expect(await findings()).toEqual([]);
  });
});

test.for(PARSING_DBT ? [PARSING_DBT] : [])('%s agrees on every case', { timeout: 600_000 }, async (dbt) => {
  const found = findDbt({ projectRoot: temporaryFolder(), setting: dbt, env: {} });
  const trino = { type: 'trino', host: '127.0.0.1', port: 1, user: 'a', database: 'a', schema: 'a' };
  const comparison = compareWith(dbt, found.kind === 'python' && found.adapters.trino ? trino : undefined);
  const outcomes = [`${(await comparison.compare({})).outcome}: no change`];
  for (const [name, files] of Object.entries(CASES))
    outcomes.push(`${(await comparison.compare(unmarked(files))).outcome}: ${name}`);
  await comparison.close();
  expect(outcomes[0]).toBe('both accept: no change');
  expect(outcomes.filter((outcome) => !outcome.startsWith('both'))).toEqual([]);
});

test.skipIf(PARSING_DBT)('seeded mutations of the example get the verdict of dbt parse', async () => {
  const comparison = new Comparison({ root: copyProject('examples/shop'), dbt: plainDbtPath() });
  const mutations = mutationsOf(comparison.session.project, 'slice');
  const outcomes = [];
  for (let count = 0; count < 10; count++) {
    const { file, text, description } = mutations.next().value!;
    outcomes.push(`${(await comparison.compare({ [file]: text })).outcome}: ${description}`);
  }
  await comparison.close();
  expect(outcomes.filter((outcome) => !/^(both|later)/.test(outcome))).toEqual([]);
  expect(outcomes.filter((outcome) => outcome.startsWith('both refuse'))).not.toEqual([]);
});

test.each([
  ['no dbt', {}, []],
  ['an untrusted workspace', { settings: { dbtPath: plainDbtPath() } }, ['unknown-group']],
])('with %s, what needs Python is not checked', async (_name, options, codes) => {
  const text =
    '//- models/m.sql\nselect 1\n//- models/p.yml\nmodels: [{name: m, description: , config: {group: g}}]';
  const { session } = await openFixture(text, options);
  const checker = new Checker(session.analysis, { onError: expect.unreachable as () => void });
  const findings = await checker.all(AbortSignal.timeout(60_000));
  expect(findings.filter(({ severity }) => severity === 'error').map(({ code }) => code)).toEqual(codes);
});
