import { expect, test } from 'vitest';
import { openFixture } from '../../../test/support/workspace';
import { Checker } from '../../checks';
import { Previews } from '.';

async function openPreview(text: string, file = 'models/a.sql', trusted = false) {
  const fixture = await openFixture(text, { trusted });
  const previews = new Previews(fixture.session.analysis, () => {});
  return { fixture, previews, show: (nodeId?: string) => previews.show(fixture.path(file), nodeId)! };
}

test('a model that prints `this` gives its real relation, with unsaved edits', async () => {
  const { fixture, show } = await openPreview('//- models/a.sql\nselect 1');
  fixture.edit('models/a.sql', `{{ config(alias='b') }}select * from {{ this }}`);
  expect(show().sql).toBe('select * from "lake"."dev"."b"');
});

test.each([
  ['a syntax error', 'select 2\n{% if %}'],
  ['an unknown ref', `select 2\n{{ ref('nowhere') }}`],
  ['a missing variable', `select 2\n{{ env_var('NOT_SET') }}`],
  ['an endless loop', 'select 2\n{% set l = [1] %}{% for i in l %}{% do l.append(i) %}{% endfor %}'],
])('%s is reported at its line, keeps the last good SQL, and recovers', async (_, broken) => {
  const { fixture, show } = await openPreview('//- models/a.sql\nselect 1');
  show();
  fixture.edit('models/a.sql', broken);
  const { sql, compiled } = show();
  expect(sql).toBe('select 1');
  expect(fixture.session.project.locate(compiled.problem!.place).start).toBeGreaterThanOrEqual(
    'select 2\n'.length,
  );
  fixture.edit('models/a.sql', 'select 3');
  expect(show()).toMatchObject({ sql: 'select 3' });
  expect(show().compiled.problem).toBeUndefined();
});

test('one of several nodes in a file can be picked, and stays while the file is half typed', async () => {
  const block = (name: string) =>
    `{% snapshot ${name} %}{{ config(unique_key='id', strategy='check', check_cols='all') }}select '${name}'{% endsnapshot %}\n`;
  const { fixture, show } = await openPreview(
    `//- snapshots/s.sql\n${block('one')}${block('two')}`,
    'snapshots/s.sql',
  );
  expect(show().sql).toBe(`select 'one'`);
  expect(show('snapshot.shop.two').sql).toBe(`select 'two'`);
  fixture.edit('snapshots/s.sql', '{% snapshot one %}select');
  expect(show('snapshot.shop.two').compiled.problem?.severity).toBe('error');
  expect(show('snapshot.shop.two').sql).toMatch(/^select '(one|two)'$/);
});

test('a macro file holds nothing to preview', async () => {
  const { show } = await openPreview('//- macros/m.sql\n{% macro m() %}1{% endmacro %}', 'macros/m.sql');
  expect(show()).toBeUndefined();
});

test('a write is held back', async () => {
  const { show } = await openPreview(`//- models/a.sql\n{% do run_query('drop table t') %}select 1`);
  expect(show().compiled.heldBack.map((sql) => sql.trim())).toEqual(['drop table t']);
});

const INCREMENTAL = `//- models/a.sql
{{ config(materialized='incremental') }}select 1{% if is_incremental() %} where new{% endif %}`;

test('the chosen branch is kept in the session, and both can be compared', async () => {
  const { fixture, previews, show } = await openPreview(INCREMENTAL);
  const node = fixture.node('a');
  expect(show().compiled.unanswered).toHaveLength(1);
  previews.chooseBranch(node, 'incremental');
  expect(show()).toMatchObject({
    sql: 'select 1 where new',
    compiled: { branch: 'incremental', unanswered: [] },
  });
  expect(
    fixture.session.analysis.compiler.compile(node, fixture.session.analysis.compileOptions(node)).branch,
  ).toBe('incremental');
  previews.chooseBranch(node, 'full');
  expect(show()).toMatchObject({ sql: 'select 1', compiled: { branch: 'full', unanswered: [] } });
  expect(await previews.branches(node)).toEqual({ incremental: 'select 1 where new', full: 'select 1' });
});

test('a warehouse that refuses the connection is named, and the SQL stays', async () => {
  const { fixture, previews } = await openPreview(INCREMENTAL, 'models/a.sql', true);
  const preview = await previews.showAsking(fixture.path('models/a.sql'));
  expect(preview?.sql).toBe('select 1');
  expect(preview?.askFailure).toContain('127.0.0.1');
});

test.each(['\n', '\r\n'])(
  'source and SQL are linked through a loop and a macro, with line ends %j',
  async (end) => {
    const { fixture, previews, show } = await openPreview(
      [
        '//- macros/m.sql',
        '{% macro twice(x) %}{{ x }} * 2{% endmacro %}',
        '//- models/a.sql',
        '-- 売上 🙂',
        `select {% for c in ['p', 'q'] %}{{ tw$0ice(c) }}, {% endfor %}1`,
      ].join(end),
    );
    const { file, offset } = fixture.cursor;
    const sql = show().sql!;
    expect(previews.sqlSpansFrom(file, offset).map(({ start, end }) => sql.slice(start, end))).toEqual([
      'p * 2',
      'q * 2',
    ]);
    expect(fixture.textOf(previews.sourceSpanFrom(file, sql.indexOf('q * 2') + 1)!)).toBe('{{ twice(c) }}');
  },
);

test.each([
  ['for every node', 'target.schema', 'trget.schema'],
  ['after a look at the node', "target.schema if node.name else ''", "trget.schema if node.name else ''"],
  ['for a parent alone', 'target.schema', 'trget.schema if custom else target.schema'],
])(
  'a typo in generate_schema_name that is met %s is shown in the macro, until it is undone',
  async (_, good, bad) => {
    const macro = (name: string) =>
      `{% macro generate_schema_name(custom, node) %}{{ ${name} }}{% endmacro %}`;
    const { fixture, show } = await openPreview(
      `//- macros/names.sql\n${macro(good)}\n//- models/b.sql\n{{ config(schema='x') }}select 1\n//- models/a.sql\nselect 1 from {{ ref('b') }}`,
    );
    const checker = new Checker(fixture.session.analysis, {
      onError: (error) => expect.unreachable(String(error)),
    });
    const findings = () => checker.all(new AbortController().signal);
    expect(await findings()).toEqual([]);
    expect(show().sql).toBe('select 1 from "lake"."dev"."b"');

    fixture.edit('macros/names.sql', macro(bad));
    const cause = {
      message: expect.stringContaining('trget'),
      place: { file: fixture.path('macros/names.sql') },
    };
    expect(show().compiled.problem).toMatchObject(cause);
    expect(await findings()).toMatchObject([cause]);

    fixture.edit('models/a.sql', "select 2 from {{ ref('b') }}");
    expect(show().compiled.problem).toMatchObject(cause);
    fixture.edit('macros/names.sql', macro(good));
    expect(show().compiled.sql).toBe('select 2 from "lake"."dev"."b"');
    expect(await findings()).toEqual([]);
  },
);
