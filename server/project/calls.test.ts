import { expect, test } from 'vitest';
import { openFixture } from '../../test/support/workspace';
import { callOf } from './calls';

test('a call names the package and the version only where it must', async () => {
  const { session } = await openFixture(`
//- dbt_project.yml
name: shop
profile: shop
//- models/days.sql
select 1
//- dbt_packages/tools/dbt_project.yml
name: tools
//- dbt_packages/tools/models/days_v1.sql
select 1
//- dbt_packages/tools/models/days_v2.sql
select 2
//- dbt_packages/tools/models/schema.yml
models: [{ name: days, versions: [{ v: 1 }, { v: 2 }] }]
`);
  const { project } = session;
  const ids = ['model.shop.days', 'model.tools.days.v1', 'model.tools.days.v2'];
  expect(ids.map((id) => callOf(project, project.node(id)))).toEqual([
    "ref('days')",
    "ref('days', v=1)",
    "ref('tools', 'days')",
  ]);
});
