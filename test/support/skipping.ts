import { expect } from 'vitest';
import { prepareBuild } from '../../server/runs/build/job';
import type { Settings } from '../../server/workspace/settings';
import { buildSkippingUnchanged } from '../../server/runs/skipping';
import { takeFingerprint } from '../../server/runs/skipping/fingerprint';
import { SkipChecker } from '../../server/runs/skipping/skipChecker';
import type { Decision } from '../../server/protocol/skipping';
import { runDbt } from './dbt';
import { dbtPath } from './warm';
import { type Fixture, openFixture } from './workspace';

/** A project of tables on one target, which is given as the inside of a YAML mapping. */
export function openTables(target: string, files = '', settings: Partial<Settings> = {}): Promise<Fixture> {
  const shared = `
    //- dbt_project.yml
    { name: shop, profile: shop, models: { +materialized: table } }
    //- profiles.yml
    shop: { target: dev, outputs: { dev: { ${target}, threads: 4 } } }`;
  return openFixture(shared + files, { trusted: true, settings: { dbtPath: dbtPath(), ...settings } });
}

/** The decisions by the names of their nodes. */
export async function buildSkipping(fixture: Fixture, name: string): Promise<Record<string, Decision>> {
  const { session, root } = fixture;
  const { job } = prepareBuild(session, { root, action: 'downstream', nodeIds: [fixture.node(name).id] });
  const { decisions } = await buildSkippingUnchanged(session, job);
  return Object.fromEntries(decisions.map((decision) => [decision.name, decision]));
}

/** What a build would say of a table now, without running dbt. */
export async function reasonFor(fixture: Fixture, name: string): Promise<string> {
  const { skips, reason } = await new SkipChecker(fixture.session, () => {}).check(fixture.node(name));
  return skips ? 'skipped' : reason;
}

const FIRST_LINKS = {
  original: 'select * from (values (1, 10), (2, 20), (3, 30)) as t (id, amount)',
  refactored: 'select 3 as id, 30 as amount union all select 1, 10 union all select 2, 20',
  changed: 'select 3 as id, 31 as amount union all select 1, 10 union all select 2, 20',
};

/** Refactors, and then changes, the first of a chain of tables. */
export async function checkChain(target: string, length: number): Promise<Fixture> {
  const fixture = await openTables(target);
  const numbers = Array.from({ length }, (_, index) => index + 1);
  const writeChain = (name: string, first: string): void => {
    for (const number of numbers) {
      const later = `select id, amount * 2 + ${number} as amount from {{ ref('${name}_${number - 1}') }}`;
      fixture.write(`models/${name}/${name}_${number}.sql`, number === 1 ? first : later);
    }
  };
  const dataOf = async (name: string): Promise<unknown[]> => {
    const tables = numbers.map((number) => fixture.node(`${name}_${number}`).relationName);
    const sql = tables.map((table, index) => `select ${index}, * from ${table}`).join(' union all ');
    return (await fixture.session.warehouse().query(`${sql} order by 1, 2`, { readOnly: true })).rows;
  };
  const outcomesAfter = async (first: string): Promise<string[]> => {
    writeChain('link', first);
    return Object.values(await buildSkipping(fixture, 'link_1')).map(({ outcome }) => outcome);
  };

  // One run of dbt makes the full builds of both.
  writeChain('refactored', FIRST_LINKS.refactored);
  writeChain('changed', FIRST_LINKS.changed);
  await runDbt(fixture.root, ['build']);

  expect(await outcomesAfter(FIRST_LINKS.original)).toEqual(numbers.map(() => 'built'));
  expect(await outcomesAfter(FIRST_LINKS.refactored)).toEqual(
    numbers.map((number) => (number === 1 ? 'built' : 'skipped')),
  );
  expect(await dataOf('link')).toEqual(await dataOf('refactored'));
  expect(await outcomesAfter(FIRST_LINKS.changed)).toEqual(numbers.map(() => 'built'));
  expect(await dataOf('link')).toEqual(await dataOf('changed'));
  expect(await dataOf('link')).not.toEqual(await dataOf('refactored'));
  return fixture;
}

/** Each query's rows differ from every other's, in a way that a careless hash would miss. */
export async function checkFingerprints({ session }: Fixture, ownQueries: readonly string[]): Promise<void> {
  const { adapter } = session.project.configuration;
  const of = (query: string): Promise<string> => takeFingerprint(session.warehouse(), adapter, `(${query})`);
  const pairs = (rows: string): string =>
    `select cast(a as varchar) as a, cast(b as varchar) as b from (values ${rows}) as t (a, b)`;
  const queries = [
    ...[
      "('1', '2'), ('3', '4')",
      "('1', '4'), ('3', '2')",
      "('2', '1'), ('4', '3')",
      "('1', '2'), ('1', '2')",
      "('3', '4'), ('3', '4')",
      "('1', '2')",
      "('12', '')",
      "('12', null)",
      "('12', 'null')",
      "('1,2', '3')",
      "('1', '2,3')",
    ].map(pairs),
    'select 1 as a',
    'select 1 as b',
    'select cast(1 as bigint) as a',
    'select 1 as a where false',
    'select 0 as a',
    'select cast(null as integer) as a',
    ...ownQueries,
  ];
  const seen = new Map<string, string>();
  for (const query of queries) {
    const fingerprint = await of(query);
    expect(seen.get(fingerprint), query).toBeUndefined();
    seen.set(fingerprint, query);
  }
  expect(await of(pairs("('3', '4'), ('1', '2')"))).toBe(await of(pairs("('1', '2'), ('3', '4')")));
}
