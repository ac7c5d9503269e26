import { expect, test } from 'vitest';
import { openFixture } from '../../test/support/workspace';

// A preview parses only the YAML that seems to hold its name, so each way to write one must be seen.
test.each([
  ['plainly', 'orders', 'models:\n- name: orders\n  config: { alias: found }'],
  ['with CRLF and a comment', 'orders', 'models:\r\n- name: orders # all\r\n  config: { alias: found }'],
  ['as JSON', 'orders', '{"models": [{"name": "orders", "config": {"alias": "found"}}]}'],
  ['on the next line', 'orders', 'models:\n- name:\n    orders\n  config: { alias: found }'],
  ['as a block', 'orders', 'models:\n- name: >-\n    orders\n  config: { alias: found }'],
  ['by an anchor', 'orders', 'anchors: [&it orders]\nmodels:\n- name: *it\n  config: { alias: found }'],
  ['with an escape', 'orders', 'models:\n- "n\\x61me": orders\n  config: { alias: found }'],
  ['under an explicit key', 'orders', 'models:\n- ? name\n  : orders\n  config: { alias: found }'],
  ['in Jinja', 'orders', `models:\n- name: "{{ 'ord' ~ 'ers' }}"\n  config: { alias: found }`],
  [
    'after a bracket at the column of its key',
    'orders',
    'a: [\nb\n]\nmodels:\n- name: orders\n  config: { alias: found }',
  ],
  [
    'after loose quotes',
    'orders',
    'models:\n- description: "a\n  b"# c\n  name: orders\n  config: { alias: found }',
  ],
  [
    'in a file that starts with spaces',
    'orders',
    '  version: 2\nmodels:\n- name: orders\n  config: { alias: found }',
  ],
  ['in Japanese', '売上', 'models:\n- name: 売上\n  config: { alias: found }'],
])('a name written %s configures its model', async (_, name, yaml) => {
  const fixture = await openFixture(`//- models/${name}.sql\nselect 1`);
  fixture.write('models/schema.yml', yaml);
  expect(fixture.node(name).relationName).toContain('found');
});

test('an entry follows an edit of its name', async () => {
  const fixture = await openFixture(`
    //- models/a.sql
    select 1
    //- models/b.sql
    select 2
    //- models/schema.yml
    models: [{ name: a, config: { alias: found } }]`);
  const aliased = () => ['a', 'b'].filter((name) => fixture.node(name).relationName?.includes('found'));
  expect(aliased()).toEqual(['a']);
  fixture.edit('models/schema.yml', 'models: [{ name: b, config: { alias: found } }]');
  expect(aliased()).toEqual(['b']);
});
