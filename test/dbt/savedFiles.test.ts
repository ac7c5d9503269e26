// Projects and profiles as people really save them. What is right is whatever real dbt does with each.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { seedColumns } from '../../server/analysis/columns/seeds';
import { dbtPath, warmPythonPath, repository, runOrThrow, temporaryFolder } from '../support';
import { DEFAULT_FILES, openFixture, parseFixture } from '../support/workspace';

const BOM = '\ufeff';
const CLEAN = `
//- dbt_project.yml
name: shop
profile: shop
vars:
  note: |
    two
    lines
//- profiles.yml
${DEFAULT_FILES['profiles.yml']}
//- macros/twice.sql
{% macro twice(x) %}
  {{ x }} * 2
{% endmacro %}
//- models/a.sql
-- 売上
select {{ twice(1) }}, '{{ var("note") }}' as note
from {{ ref('prices') }}
//- models/schema.yml
models:
  - name: a
    config: { alias: renamed }
    columns: [{ name: note, data_tests: [not_null] }]
//- seeds/prices.csv
id,price
1,2
`;

const ACCEPTED: Record<string, string> = {
  'CRLF in every file': CLEAN.replaceAll('\n', '\r\n'),
  'a BOM in YAML, a macro and a seed': CLEAN.replace(/^\/\/- (?!models\/a).*\n/gm, `$&${BOM}`),
  'tabs, .yaml, empty files, duplicate keys and other delimiters': `${CLEAN}
//- dbt_project.yml
---
name: shop   
profile:\tnone
profile: 'shop'\t# the last one counts
vars: { note: one, note: two }
models:
seeds:
  shop:
    semicolons: { +delimiter: ';' }
    tabs: { +delimiter: "\\t" }
...
//- profiles.yml
shop:
  target: dev
  outputs:
    dev: { type: trino, host: 127.0.0.1, port: 1, user: me, database: lake, schema: old, schema: new }
//- packages.yml
//- macros/empty.sql
//- models/empty.yml
//- models/comments.yml
# Nothing yet.
//- models/north region/売上.sql
\tselect\t1 from {{\tsource('raw',\t'orders')\t}}
//- models/sources.yaml
sources: [{ name: raw, tables: [{ name: orders }] }]
//- models/UPPER.SQL
select 1
//- seeds/semicolons.csv
id;"a;b";price, net
1;2;3,5
//- seeds/tabs.csv
id\tprice
1\t2
`,
};

const withPort = (port: string) => DEFAULT_FILES['profiles.yml'].replace('port: 1', `port: ${port}`);

/** Each with the file to blame, and a word that names the cause. */
const REFUSED: Record<string, [file: string, text: string, cause: RegExp]> = {
  'a tab that indents YAML': ['models/schema.yml', 'models:\n\t- name: a\n', /tab/i],
  'a tab that indents the profile': ['profiles.yml', 'shop:\n\ttarget: dev\n', /tab/i],
  'an empty dbt_project.yml': ['dbt_project.yml', '', /is empty/],
  'an empty profiles.yml': ['profiles.yml', '', /no profile named 'shop'/],
  'two YAML documents in a file': ['models/schema.yml', 'models: []\n---\nseeds: []\n', /document/i],
  'a port in quotes': ['profiles.yml', withPort('"1"'), /'port'.*Remove its quotes/],
  'a port from env_var': ['profiles.yml', withPort(`"{{ env_var('P', '1') }}"`), /'port'.*as_number/],
  'threads in quotes': ['profiles.yml', withPort('1, threads: "4"'), /'threads'.*Remove its quotes/],
};

const fixtures = {
  ...ACCEPTED,
  ...Object.fromEntries(
    Object.entries(REFUSED).map(([name, [file, text]]) => [name, `${CLEAN}//- ${file}\n${text}`]),
  ),
};
let byDbt: Record<string, { nodes?: unknown; refusal?: string }>;

beforeAll(async () => {
  const roots = Object.values(fixtures).map((fixture) => temporaryFolder(parseFixture(fixture).files));
  const { stdout } = await runOrThrow(warmPythonPath(), [
    join(repository, 'test/dbt/compile_projects.py'),
    ...roots,
  ]);
  byDbt = Object.fromEntries(Object.keys(fixtures).map((name, index) => [name, JSON.parse(stdout)[index]]));
});

async function open(fixture: string) {
  const { session, path } = await openFixture(fixture, { settings: { dbtPath: dbtPath() } });
  const errors = session.project.problems().filter(({ severity }) => severity === 'error');
  return { ...session.analysis, errors, path };
}

test.each(Object.keys(ACCEPTED))("%s gives dbt's result", async (name) => {
  const { project, compiler, errors } = await open(fixtures[name]);
  const nodes = project.nodes().flatMap((node) => {
    if (node.resourceType === 'source') return [];
    const content =
      node.resourceType === 'seed'
        ? { columns: seedColumns(node, project.files.read(node.file)!).map((column) => column.name) }
        : { sql: compiler.compile(node).sql };
    return [[node.id, { relation: node.relationName, ...content }]];
  });
  expect({ nodes: Object.fromEntries(nodes) }).toEqual(byDbt[name]);
  expect(errors).toEqual([]);
});

test.each(Object.keys(REFUSED))('%s is refused as by dbt, with its cause', async (name) => {
  const [file, , cause] = REFUSED[name];
  const { errors, path } = await open(fixtures[name]);
  expect(byDbt[name]).toHaveProperty('refusal');
  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(cause)]);
  expect(`${errors[0].place.file} ${errors[0].message}`).toContain(path(file));
});

test('a BOM in a model, which dbt would send to the warehouse, is named', async () => {
  const { project } = await open(`//- models/a.sql\n${BOM}select 1`);
  expect(project.problems()).toMatchObject([{ message: expect.stringMatching(/byte.order mark/i) }]);
});
