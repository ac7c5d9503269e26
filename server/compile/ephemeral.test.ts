import { expect, test } from 'vitest';
import { openFixture } from '../../test/support/workspace';

const EPHEMERAL = '//- dbt_project.yml\nname: shop\nprofile: shop\nmodels: { +materialized: ephemeral }\n';

test('a long chain of ephemeral models keeps its order, and follows an edit at its start', async () => {
  const length = 1000;
  const numbers = Array.from({ length }, (_, index) => index);
  const { session, node, edit } = await openFixture(
    EPHEMERAL +
      numbers
        .map((n) => `//- models/m${n}.sql\n${n ? `from {{ ref('m${n - 1}') }}` : 'select 1'}\n`)
        .join(''),
  );
  const sql = () => session.analysis.compiler.compile(node(`m${length - 1}`)).sql!;
  expect([...sql().matchAll(/__dbt__cte__m(\d+) as/g)].map(([, n]) => Number(n))).toEqual(
    numbers.slice(0, -1),
  );
  edit('models/m0.sql', 'select 2');
  expect(sql()).toMatch(/^with __dbt__cte__m0 as \(\nselect 2\n\)/);
}, 120_000);

test('each reader of an ephemeral model is told of its questions and writes', async () => {
  const { session, node } = await openFixture(`${EPHEMERAL}//- models/e.sql
{% do run_query('select 1') %}{% do run_query('drop table t') %}select 1
//- models/a.sql
from {{ ref('e') }}
//- models/b.sql
from {{ ref('e') }}`);
  for (const name of ['a', 'b'])
    expect(session.analysis.compiler.compile(node(name))).toMatchObject({
      unanswered: ['select 1'],
      heldBack: ['drop table t'],
    });
});
