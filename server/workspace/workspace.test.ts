import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Change } from '../runs/host';
import { temporaryFolder } from '../../test/support';
import { DEFAULT_FILES, type Fixture, openFixture } from '../../test/support/workspace';
import { defaultSettings, readSettings } from './settings';
import { statusOf } from './status';

function sqlOf({ session, node }: Fixture, name: string): string | undefined {
  return session.analysis.compiler.compile(node(name)).sql;
}

describe('projects', () => {
  test('a new file is a model once it is open, before any watcher has reported it', async () => {
    const fixture = await openFixture('//- models/old.sql\nselect 1');
    expect(sqlOf(fixture, 'old')).toBe('select 1');
    writeFileSync(fixture.path('models/new.sql'), 'select 2');
    fixture.edit('models/new.sql', 'select 2');
    expect(sqlOf(fixture, 'new')).toBe('select 2');
  });

  test('so is one that was looked for, and missing, just before', async () => {
    const fixture = await openFixture('//- models/old.sql\nselect 1');
    expect(sqlOf(fixture, 'old')).toBe('select 1');
    expect(fixture.workspace.files.exists(fixture.path('models/new.sql'))).toBe(false);
    writeFileSync(fixture.path('models/new.sql'), 'select 2');
    fixture.edit('models/new.sql', 'select 2');
    expect(sqlOf(fixture, 'new')).toBe('select 2');
  });

  test('the project may be in the second folder, and its packages are not projects', async () => {
    const { workspace, root, path } = await openFixture(`
      //- dbt_packages/tools/dbt_project.yml
      name: tools
      //- dbt_packages/tools/models/calendar.sql
      select 1
    `);
    const folders = [temporaryFolder({ 'README.md': '' }), root];
    await workspace.configure(
      folders.map((folder) => ({ path: folder, settings: defaultSettings })),
      false,
    );
    expect(workspace.sessions().map((session) => session.root)).toEqual([root]);
    expect(workspace.sessionFor(path('dbt_packages/tools/models/calendar.sql'))?.root).toBe(root);
    expect(workspace.sessionFor(join(folders[0], 'README.md'))).toBeUndefined();
  });

  test('the hooks that dbt compiled into another target path are not a project', async () => {
    const { workspace, root } = await openFixture(`
      //- prod/compiled/shop/dbt_project.yml/hooks/shop-on-run-start-0.sql
      select 1
    `);
    expect(workspace.sessions().map((session) => session.root)).toEqual([root]);
  });

  test('a project that appears is opened, and closed when its folder is deleted', async () => {
    const { workspace, write, path } = await openFixture('');
    write('nested/日本 語/dbt_project.yml', 'name: inner');
    const [opened] = await once(workspace, 'opened');
    expect(workspace.sessionFor(path('nested/日本 語/models/a.sql'))).toBe(opened);
    write('nested', undefined);
    expect(await once(workspace, 'closed')).toEqual([opened]);
    expect(workspace.sessions()).toHaveLength(1);
  });

  test('each folder has its own settings', async () => {
    const fixture = await openFixture(`//- models/a.sql\nselect {{ var('n') }}`);
    const other = temporaryFolder({ ...DEFAULT_FILES, 'models/a.sql': `select {{ var('n') }}` });
    const folders = [fixture.root, other].map((path, n) => ({
      path,
      settings: readSettings({ vars: { n } }, path),
    }));
    await fixture.workspace.configure(folders, false);
    const compiled = fixture.workspace
      .sessions()
      .map(({ analysis: { project, compiler } }) => compiler.compile(project.nodesNamed('a')[0]).sql);
    expect(compiled).toEqual(['select 0', 'select 1']);
  });
});

describe('changes', () => {
  test('a branch switch of 500 files is one change, and no answer is stale meanwhile', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `m${index}`);
    const fixture = await openFixture(names.map((name) => `//- models/${name}.sql\nselect 1\n`).join(''));
    expect(sqlOf(fixture, 'm499')).toBe('select 1');
    const changes: Change[] = [];
    fixture.session.on('changed', (change) => changes.push(change));
    for (const name of names) fixture.write(`models/${name}.sql`, 'select 2');
    expect(sqlOf(fixture, 'm499')).toBe('select 2');
    await once(fixture.session, 'changed');
    expect(changes.map(({ files }) => files.size)).toEqual([500]);
  });

  test("dbt's own output is not a change", async () => {
    const { write, session, path } = await openFixture('');
    for (const file of ['target/run/a.sql', 'logs/dbt.log', 'shop.duckdb', '.git/index', 'models/logs/a.sql'])
      write(file, '');
    const [{ files }] = await once(session, 'changed');
    expect([...files]).toEqual([path('models/logs/a.sql')]);
  });

  test('models outside the project and a linked package are watched by their real paths', async () => {
    const outside = temporaryFolder({ 'far.sql': 'select 1' });
    const linked = temporaryFolder({ 'dbt_project.yml': 'name: tools', 'models/tool.sql': 'select 1' });
    const profilesDir = temporaryFolder({ 'profiles.yml': DEFAULT_FILES['profiles.yml'] });
    const fixture = await openFixture(
      `//- dbt_project.yml\nname: shop\nprofile: shop\nmodel-paths: [${JSON.stringify(outside)}]`,
      { settings: { profilesDir } },
    );
    const { workspace, path, session } = fixture;
    mkdirSync(path('dbt_packages'));
    symlinkSync(linked, path('dbt_packages/tools'), 'junction');
    workspace.changedOnDisk([path('dbt_packages/tools')]);
    expect(workspace.watchedOutsideFolders()).toEqual(
      expect.arrayContaining([
        { folder: outside, pattern: '**/*' },
        { folder: linked, pattern: '**/*' },
        { folder: profilesDir, pattern: 'profiles.yml' },
      ]),
    );
    const file = fixture.node('tool').file;
    expect(file).toBe(join(linked, 'models', 'tool.sql'));
    expect(workspace.sessionFor(join(outside, 'far.sql'))).toBe(session);
    writeFileSync(file, 'select 2');
    workspace.changedOnDisk([file]);
    const [{ files }] = await once(session, 'changed');
    expect(files).toContain(file);
    expect(sqlOf(fixture, 'tool')).toBe('select 2');
  });
});

describe('the profile', () => {
  const MODEL = '//- models/a.sql\nselect {{ target.schema }}\n';

  test('a switch of target reaches the SQL and the status', async () => {
    const fixture = await openFixture(MODEL);
    fixture.session.reconfigure({ target: 'prod' });
    expect(sqlOf(fixture, 'a')).toBe('select prod');
    expect(statusOf(fixture.session)).toMatchObject({
      projectName: 'shop',
      target: 'prod',
      targets: [
        { name: 'dev', isProtected: false },
        { name: 'prod', isProtected: true },
      ],
      adapter: { type: 'trino', isVerified: true },
    });
  });

  test('.env may name the profiles folder', async () => {
    const profiles = DEFAULT_FILES['profiles.yml'].replace('schema: dev', 'schema: from_conf');
    const fixture = await openFixture(
      `${MODEL}//- .env\nDBT_PROFILES_DIR=conf\n//- conf/profiles.yml\n${profiles}`,
    );
    expect(sqlOf(fixture, 'a')).toBe('select from_conf');
    expect(fixture.session.project.profilesDir()).toBe(fixture.path('conf'));
  });

  test('a missing variable is named, and adding it to .env recovers', async () => {
    const profiles = DEFAULT_FILES['profiles.yml'].replace('schema: dev', `schema: "{{ env_var('MINE') }}"`);
    const fixture = await openFixture(`${MODEL}//- profiles.yml\n${profiles}`);
    expect(statusOf(fixture.session).problem?.message).toContain('MINE');
    fixture.write('.env', 'MINE=found');
    expect(statusOf(fixture.session).problem).toBeUndefined();
    expect(sqlOf(fixture, 'a')).toBe('select found');
  });

  test('the connection is kept until the profile changes', async () => {
    const { session, write } = await openFixture(MODEL, { trusted: true });
    const first = session.warehouse();
    write('dbt_project.yml', `${DEFAULT_FILES['dbt_project.yml']}vars: { a: 1 }`);
    expect(session.warehouse()).toBe(first);
    session.reconfigure({ target: 'prod' });
    expect(session.warehouse()).not.toBe(first);
  });

  test('an untrusted workspace neither connects nor starts dbt', async () => {
    const { session } = await openFixture(MODEL);
    expect(() => session.warehouse()).toThrow('Trust this workspace');
    await expect(session.runner.run({ command: ['build'] })).rejects.toThrow('Trust this workspace');
  });
});

test('settings: paths are relative to the folder, a command stays a name, and a wrong type is unset', () => {
  const folder = temporaryFolder();
  const section = {
    dbtPath: 'dbt',
    profilesDir: 'conf',
    envFile: '${workspaceFolder}/a.env',
    vars: {},
    protectedTargets: 7,
  };
  expect(readSettings(section, folder)).toEqual({
    ...defaultSettings,
    dbtPath: 'dbt',
    profilesDir: join(folder, 'conf'),
    envFile: join(folder, 'a.env'),
  });
  expect(readSettings(null, folder)).toEqual(defaultSettings);
});
