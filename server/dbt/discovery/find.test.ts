import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../../test/support';
import { findDbt, type FindDbtOptions } from './find';

const ENTRY_POINT = 'import sys\nfrom dbt.cli.main import cli\nsys.exit(cli())\n';

/** The files of an environment with dbt. `$` stands for the folder that the test works in. */
function environment(folder: string, version = '1.11.7', shebang = `#!$/${folder}/bin/python`) {
  return {
    [`${folder}/bin/python`]: '',
    [`${folder}/bin/dbt`]: `${shebang}\n${ENTRY_POINT}`,
    ...packages(`${folder}/lib/python3.11/site-packages`, version),
  };
}

function packages(folder: string, version: string) {
  return {
    [`${folder}/dbt_core-${version}.dist-info/METADATA`]: '',
    [`${folder}/dbt_trino-1.10.2.dist-info/METADATA`]: '',
    [`${folder}/dbt_common-1.39.0.dist-info/METADATA`]: '',
    [`${folder}/dbt/adapters/trino/__init__.py`]: '',
  };
}

/** Contents that start with `-> ` make a link. */
function find(files: Record<string, string>, options: Partial<FindDbtOptions> = {}) {
  const base = fs.realpathSync(temporaryFolder());
  const expand = (text: string) => text.replaceAll('$/', `${base}/`);
  for (const [name, text] of Object.entries({ 'repo/dbt/dbt_project.yml': '', ...files })) {
    if (text.startsWith('-> ')) {
      fs.mkdirSync(path.dirname(path.join(base, name)), { recursive: true });
      fs.symlinkSync(expand(text.slice(3)), path.join(base, name));
    } else writeFiles(base, { [name]: expand(text) });
  }
  const all = {
    projectRoot: '$/repo/dbt',
    platform: 'linux',
    ...options,
    env: { HOME: '$/home', ...options.env },
  };
  const found = findDbt(JSON.parse(expand(JSON.stringify(all))));
  return JSON.parse(JSON.stringify(found).replaceAll(base, '$'));
}

function python(folder: string, origin: string, version = '1.11.7') {
  const sitePackages = [`$/${folder}/lib/python3.11/site-packages`];
  return {
    kind: 'python',
    origin,
    installation: { version, python: `$/${folder}/bin/python`, sitePackages },
  };
}

test("finds a parent's .venv, with its version and adapters", () => {
  expect(find(environment('repo/.venv'))).toEqual({
    kind: 'python',
    origin: 'venv',
    adapters: { trino: '1.10.2' },
    installation: {
      version: '1.11.7',
      executable: '$/repo/.venv/bin/dbt',
      python: '$/repo/.venv/bin/python',
      sitePackages: ['$/repo/.venv/lib/python3.11/site-packages'],
    },
  });
});

test('prefers the nearest environment that has dbt', () => {
  const files = {
    'repo/dbt/.venv/bin/python': '',
    ...environment('repo/venv', '1.4.9'),
    ...environment('other'),
  };
  const env = { VIRTUAL_ENV: '$/other', PATH: '$/other/bin' };
  expect(find(files, { env })).toMatchObject(python('repo/venv', 'venv', '1.4.9'));
});

test.each(['$/env', '$/env/bin/dbt', '$/env/bin/python', '../../env', '~/../env', 'dbt'])(
  'takes the setting %s',
  (setting) => {
    const files = { ...environment('env'), ...environment('repo/.venv', '1.4.9') };
    expect(find(files, { setting, env: { PATH: '$/env/bin' } })).toMatchObject(python('env', 'setting'));
  },
);

test('reports a wrong setting rather than use another dbt', () => {
  expect(find(environment('repo/.venv'), { setting: '$/gone/dbt' })).toEqual({
    kind: 'none',
    message: expect.stringContaining('"$/gone/dbt"'),
  });
});

test.each([
  ['active environment', { env: { VIRTUAL_ENV: '$/env' } }],
  ['active environment', { env: { CONDA_PREFIX: '$/env' } }],
  ['Python extension', { pythonInterpreter: '$/env/bin/python' }],
])('finds the dbt of the %s', (origin, options) => {
  expect(find(environment('env'), options)).toMatchObject(python('env', origin));
});

test.each([
  ['uv', 'home/.local/share/uv/tools/dbt-core', 'home/.local/bin/dbt', ''],
  ['pipx', 'home/.local/pipx/venvs/dbt-core', 'home/.local/bin/dbt', '$/home/.local/bin'],
  ['Homebrew', 'brew/Cellar/dbt-trino/1.10.2/libexec', 'brew/bin/dbt', '$/brew/bin'],
])('follows the link that %s makes', (_, folder, link, PATH) => {
  const files = { ...environment(folder), [link]: `-> $/${folder}/bin/dbt` };
  expect(find(files, { env: { PATH } })).toMatchObject(python(folder, 'PATH'));
});

test('looks through a script that runs the real one', () => {
  const files = {
    ...environment('libexec'),
    'bin/dbt': '#!/bin/bash\nA="b" exec "$/libexec/bin/dbt" "$@"\n',
  };
  expect(find(files, { env: { PATH: '$/bin' } })).toMatchObject(python('libexec', 'PATH'));
});

test.each(['"', "'"])('reads an interpreter that is started through sh and quoted with %s', (quote) => {
  const shebang = `#!/bin/sh\n'''exec' ${quote}$/私の env/bin/python${quote} "$0" "$@"\n' '''`;
  const files = { ...environment('私の env'), 'bin/dbt': `${shebang}\n${ENTRY_POINT}` };
  expect(find(files, { env: { PATH: '$/bin' } })).toMatchObject(python('私の env', 'PATH'));
});

test("pairs pip --user's packages with the system's interpreter, of the same Python version", () => {
  const files = {
    'usr/bin/python3.10': '',
    'usr/bin/python3': '-> $/usr/bin/python3.10',
    'home/.local/bin/dbt': `#!$/usr/bin/python3\n${ENTRY_POINT}`,
    ...packages('home/.local/lib/python3.10/site-packages', '1.7.3'),
    ...packages('home/.local/lib/python3.12/site-packages', '1.9.0'),
  };
  expect(find(files).installation).toMatchObject({
    version: '1.7.3',
    python: '$/usr/bin/python3',
    sitePackages: ['$/home/.local/lib/python3.10/site-packages'],
  });
});

test('includes an adapter that is installed as editable', () => {
  const files = {
    ...environment('repo/.venv'),
    'repo/.venv/lib/python3.11/site-packages/_dbt_mine.pth': '$/mine/src\n',
    'mine/src/dbt/adapters/mine/__init__.py': '',
  };
  expect(find(files).installation.sitePackages).toContain('$/mine/src');
});

test.each([
  ['home/.pyenv', 'versions', { 'repo/.python-version': '3.11\n' }],
  ['home/.asdf', 'installs/python', { 'repo/.tool-versions': 'nodejs 20.1.0\npython 3.11.10\n' }],
  ['home/mise', 'installs/python', { 'repo/mise.toml': '[tools]\npython = "3.11"\n' }],
])('resolves a shim in %s for this project', (root, store, choice) => {
  const files = {
    [`${root}/shims/dbt`]: '#!/usr/bin/env bash\n',
    ...environment(`${root}/${store}/3.11.9`, '1.4.9'),
    ...environment(`${root}/${store}/3.11.10`),
    ...environment(`${root}/${store}/3.12.1`, '1.9.0'),
  };
  const env = { PATH: `$/${root}/shims` };
  expect(find({ ...files, ...choice }, { env })).toMatchObject(python(`${root}/${store}/3.11.10`, 'PATH'));
  expect(find(files, { env }).kind).toBe('none');
});

test('reads the interpreter out of a Windows launcher', () => {
  const files = {
    'tools/dbt-core/Scripts/python.exe': '',
    ...packages('tools/dbt-core/Lib/site-packages', '1.11.7'),
    'bin/dbt.exe': 'MZ\0\0launcher\0#!"$/tools/dbt-core/Scripts/python.exe"\r\nPK',
  };
  expect(find(files, { platform: 'win32', env: { Path: '$/none;$/bin' } }).installation).toEqual({
    version: '1.11.7',
    executable: '$/bin/dbt.exe',
    python: '$/tools/dbt-core/Scripts/python.exe',
    sitePackages: ['$/tools/dbt-core/Lib/site-packages'],
  });
});

const CONDA = {
  'conda/python.exe': '',
  'conda/Scripts/dbt.exe': 'MZ\0\0launcher',
  'conda/Scripts/dbt-script.py': `\r\n# -*- coding: utf-8 -*-\r\n${ENTRY_POINT}`,
  ...packages('conda/Lib/site-packages', '1.12.8'),
};

test.each([
  ["conda's launcher", {}, { env: { Conda_Prefix: '$/conda' } }, '$/conda/Scripts/dbt.exe'],
  ['a quoted folder of Path', {}, { env: { Path: '"$/conda/Scripts"' } }, '$/conda/Scripts/dbt.exe'],
  ['a setting with no extension', {}, { setting: '$/conda/Scripts/dbt' }, '$/conda/Scripts/dbt.exe'],
  [
    'a bare setting with one',
    {},
    { setting: 'dbt.exe', env: { Path: '$/conda/Scripts' } },
    '$/conda/Scripts/dbt.exe',
  ],
  [
    'a .cmd on Path',
    { 'bin/dbt.cmd': '@echo off\r\n"%~dp0..\\conda\\Scripts\\dbt.exe" %*\r\n' },
    { env: { Path: '$/bin' } },
    '$/bin/dbt.cmd',
  ],
  [
    'a .bat with a variable',
    { 'dbt.bat': '@call %Tools%\\Scripts\\dbt %*' },
    { setting: '$/dbt.bat', env: { TOOLS: '$/conda' } },
    '$/dbt.bat',
  ],
])('on Windows, finds the Python dbt through %s', (_, files, options, executable) => {
  expect(find({ ...CONDA, ...files }, { platform: 'win32', ...options }).installation).toEqual({
    version: '1.12.8',
    executable,
    python: '$/conda/python.exe',
    sitePackages: ['$/conda/Lib/site-packages'],
  });
});

test.each(['@docker compose run dbt %*', '@C:\\gone\\python.exe run.py %*'])(
  'the batch file %s is a wrapper',
  (text) => {
    const found = find({ 'bin/dbt.cmd': text }, { platform: 'win32', env: { Path: '$/bin' } });
    expect(found).toMatchObject({ kind: 'wrapper', executable: '$/bin/dbt.cmd' });
  },
);

test.each([
  ['fusion', { 'bin/dbt': '\x7fELF\0\0' }],
  ['fusion', environment('.', '2.0.0')],
  ['cloud', { 'bin/dbt': '\x7fELF\0\0 Go build ID: "abc"' }],
  ['wrapper', { 'bin/dbt': '#!/bin/sh\ndocker compose run dbt "$@"\n' }],
])('tells %s from the Python dbt', (kind, files) => {
  expect(find(files, { env: { PATH: '$/bin' } })).toMatchObject({ kind, executable: '$/bin/dbt' });
});

test('passes over a script whose packages were removed, and says what to install', () => {
  const files = {
    'repo/.venv/bin/python': '',
    'repo/.venv/bin/dbt': `#!$/repo/.venv/bin/python\n${ENTRY_POINT}`,
  };
  expect(find(files)).toEqual({ kind: 'none', message: expect.stringContaining('pip install dbt-core') });
});

test("finds the environment that Poetry made for a parent's pyproject.toml", () => {
  const base = fs.realpathSync(temporaryFolder());
  const hash = createHash('sha256').update(base).digest('base64url').slice(0, 8);
  writeFiles(base, { 'pyproject.toml': '' });
  const store = 'home/.cache/pypoetry/virtualenvs';
  const files = {
    ...environment(`${store}/my_project-AAAAAAAA-py3.11`, '1.9.0'),
    ...environment(`${store}/my_project-${hash}-py3.12`),
    ...environment(`${store}/my_project-${hash}-py3.11`, '1.4.9'),
    [`${store}/envs.toml`]: `[my_project-${hash}]\nminor = "3.11"\npatch = "3.11.7"\n`,
  };
  expect(find(files, { projectRoot: path.join(base, 'dbt') })).toMatchObject(
    python(`${store}/my_project-${hash}-py3.11`, 'Poetry', '1.4.9'),
  );
});
