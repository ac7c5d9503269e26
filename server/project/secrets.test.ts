import { expect, test } from 'vitest';
import { openFixture } from '../../test/support/workspace';
import { reportColumn } from '../ide/lineage/report';
import { prepareQuery } from '../runs/execute/prepare';

async function open(password: string, files = '', env = {}, user = 'me') {
  const target = `type: postgres, host: 127.0.0.1, port: 1, user: "${user}", password: "${password}", dbname: lake, schema: dev`;
  const profile = `shop: { target: dev, outputs: { dev: { ${target} } } }`;
  const fixture = await openFixture(`//- profiles.yml\n${profile}\n${files}`, { env });
  return Object.assign(fixture, { redact: (text: string) => fixture.session.project.redact(text) });
}

test('a password that is an ordinary word leaves the names that hold it', async () => {
  const { session, node, redact } = await open(
    'dummy',
    `//- models/a.sql\nselect 1 as dummy_id\n//- models/b.sql\nselect dummy_id + 1 as next from {{ ref('a') }}`,
  );
  const { tree } = await reportColumn(session.analysis, node('b'), 'next', new AbortController().signal);
  expect(tree).toContain('a.dummy_id  [derived: dummy_id + 1]');
  expect(redact('unique_a_dummy_id, old_dummy, dummy2')).toBe('unique_a_dummy_id, old_dummy, dummy2');
  expect(redact('Refused "dummy", me%3Adummy, \\ndummy, 鍵dummyです')).toBe(
    'Refused "*****", me%3A*****, \\n*****, 鍵*****です',
  );
});

test.each([
  ['in a model', 'admin', '//- models/a.sql\nselect 1 as ADMIN'],
  ['as a file name', 'dummy', '//- models/dummy.sql\nselect 1'],
  ['as a seed column', 'admin', '//- seeds/s.csv\nid,admin\n1,2'],
  ['in a properties file', 'admin', '//- models/s.yml\nsources: [{ name: admin }]'],
  ['as a number', '1234', '//- models/a.sql\nselect 1 limit 1234'],
  ['as the adapter', 'postgres', ''],
  ['as the database', 'lake', ''],
  ['as a key of the profile', 'password', ''],
])('a word that the project uses %s is masked only as a credential', async (_, word, files) => {
  const { redact } = await open(word, files);
  const sql = `select "${word}".${word} from ${word} where role = '${word}'`;
  expect(redact(sql)).toBe(sql);
  expect(redact(`password=${word} pg://me:${word}@host create user u password '${word}'`)).toBe(
    "password=***** pg://me:*****@host create user u password '*****'",
  );
});

test('what the user wrote decides, as it changes', async () => {
  const { redact, edit, write, session } = await open('admin', '//- models/a.sql\nselect 1');
  expect(redact('admin')).toBe('*****');
  expect(session.project.redact('admin', { source: 'select 1 as admin' })).toBe('admin');
  edit('models/a.sql', "select * from t where db_password = 'admin'");
  expect(redact("admin, db_password = 'admin'")).toBe("admin, db_password = 'admin'");
  edit('models/a.sql', 'select 1');
  expect(redact('admin')).toBe('*****');
  write('models/admin.sql', 'select 1');
  expect(redact('admin')).toBe('admin');
});

test('the files that hold secrets do not make them names', async () => {
  const { redact } = await open(
    'sunshine',
    `//- dbt_project.yml\n{ name: shop, profile: shop, model-paths: ['.'] }\n//- .env\nDBT_ENV_SECRET_USER=alice`,
    {},
    "{{ env_var('DBT_ENV_SECRET_USER') }}",
  );
  expect(redact('sunshine alice')).toBe('***** *****');
});

test('any other secret is masked everywhere, even where the project spells it', async () => {
  const { redact } = await open('xK9fQ2mZ7p', `//- models/a.sql\nselect 'xK9fQ2mZ7p'`, {
    API_TOKEN: 'tok-123-abc',
    AWS_SECRET_ACCESS_KEY: 'aws/456+def',
    PARTITION_KEY: 'created-at',
    GIT_ASKPASS: '/bin/ask',
    ENABLE_TOKEN: 'true',
  });
  expect(redact('where true')).toBe('where true');
  expect(redact('a_xK9fQ2mZ7p_b tok-123-abc aws%2F456%2Bdef created-at /bin/ask')).toBe(
    'a_*****_b ***** ***** created-at /bin/ask',
  );
});

test('a query in an untitled editor keeps its own words', async () => {
  const target =
    'type: trino, host: 127.0.0.1, port: 1, user: me, password: dummy, database: lake, schema: dev';
  const profile = `//- profiles.yml\nshop: { target: dev, outputs: { dev: { ${target} } } }`;
  const { session } = await openFixture(profile, { trusted: true });
  const text = 'select 1 as dummy';
  const span = { file: 'Untitled-1', start: 0, end: 0 };
  const { description } = await prepareQuery(session, { kind: 'text', name: span.file, text, span });
  expect(description).toMatchObject({ sql: text, replay: { sql: text } });
});
