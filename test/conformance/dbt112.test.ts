import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checker } from '../../server/checks';
import { writeFiles } from '../../scripts/toolchain/temporary';
import { pythonPath, runOrThrow, temporaryFolder } from '../support';
import { sessionAt } from '../support/plans';
import { expectSameAsDbt, fixtureProject, logbookSql } from './fixtures';
import { expectSameMembers } from './members';

const ENV_FILE = String.raw`DBT_ENGINE_TARGET=prod
export PLAIN = one two # A comment.
EXPANDED=${'${PLAIN}'}/${'${ABSENT:-three}'}
HASHED=a#b
ESCAPED="tab\there \"quoted\""
HARBOUR_NAME=beaten by the environment
`;

const SETTINGS = `
flags:
  allow_jinja_file_extensions: true
  require_corrected_analysis_fqns: true
  require_sql_header_in_test_configs: true

analyses:
  harbour:
    reports:
      +meta: { given_by: "{{ var('from_file', 'nothing') }}" }
`;

/** A project below a folder with a `.env`, whose files dbt 1.11 and 1.12 both accept and read differently. */
async function nestedProject(schemaInUse: string, ...overlays: string[]) {
  const root = join(temporaryFolder({ '.env': ENV_FILE }), 'project');
  cpSync(fixtureProject(['recent', 'warehouse', 'twoMeanings', ...overlays], {}), root, { recursive: true });
  const target = (schema: string) => ({ type: 'duckdb', path: 'sea.duckdb', threads: 1, schema });
  writeFiles(root, {
    'profiles.yml': JSON.stringify({
      harbour: { target: 'dev', outputs: { dev: target('dev'), prod: target('live') } },
    }),
    'dbt_project.yml': readFileSync(join(root, 'dbt_project.yml'), 'utf8') + SETTINGS,
  });
  const script = 'import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2]).close()';
  await runOrThrow(pythonPath('dbt112'), [
    '-c',
    script,
    join(root, 'sea.duckdb'),
    logbookSql(schemaInUse).join(';'),
  ]);
  return root;
}

/** dbt 1.12 refuses vars in two files, so those of the base project move to vars.yml. */
async function projectFor112(...overlays: string[]) {
  const root = await nestedProject('live', 'dbt112', ...overlays);
  const read = (file: string) => readFileSync(join(root, file), 'utf8');
  const [section, vars] = /^vars:\n((?: .*\n)+)/m.exec(read('dbt_project.yml'))!;
  writeFiles(root, {
    'dbt_project.yml': read('dbt_project.yml').replace(section, ''),
    'vars.yml': read('vars.yml') + vars,
  });
  return root;
}

test('under dbt 1.12, every node is as dbt makes it, and the new features give no error', async () => {
  const root = await projectFor112('python');
  await expectSameAsDbt(root, { dbt: 'dbt112' });

  const { analysis } = await sessionAt(root, { dbt: 'dbt112' });
  const findings = await new Checker(analysis, { onError: console.error }).all(new AbortController().signal);
  // The base project selects columns that no table has, and reads variables that only its test sets.
  const ofNewFiles = findings.filter(({ place }) =>
    /newer|functions|suffixed|vars\.yml|dbt_project/.test(place.file),
  );
  expect(ofNewFiles.filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('under dbt 1.12, every member of the context is as in dbt, or refused', async () => {
  await expectSameMembers(await projectFor112('members'), 'members', 'dbt112');
});

test('under dbt 1.11, every node is as dbt makes it, with the files and variables that 1.12 reads otherwise', async () => {
  await expectSameAsDbt(await nestedProject('dev', 'python'), { env: { DBT_ENGINE_TARGET: 'prod' } });
});
