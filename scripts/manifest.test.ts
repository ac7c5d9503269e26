import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import japanese from '../l10n/bundle.l10n.ja.json';
import manifest from '../package.json';
import manifestJapanese from '../package.nls.ja.json';
import manifestEnglish from '../package.nls.json';
import { repository } from './toolchain/paths';

const CALL = /l10n\.t\(\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")?/g;

function textsIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => pattern.test(file))
    .map((file) => readFileSync(join(repository, folder, file), 'utf8'));
}

const slotsOf = (text: string) => (text.match(/\{\d\}|\(command:[\w.]+\)/g) ?? []).sort();
const english = (reference: string): string => manifestEnglish[reference.slice(1, -1)];

test('every message is a literal, with a Japanese one that has the same slots', () => {
  const messages = ['client', 'server', 'webview']
    .flatMap((folder) => textsIn(folder, /(?<!\.test)\.ts$/))
    .flatMap((code) => [...code.matchAll(CALL)])
    .map(([, single, double]) => (single ?? double)?.replaceAll(/\\(.)/g, '$1'));
  expect(Object.keys(japanese).sort()).toEqual([...new Set(messages)].sort());
  for (const [message, translation] of Object.entries(japanese)) {
    expect(slotsOf(translation), message).toEqual(slotsOf(message));
  }
});

test("the manifest's texts are in both languages", () => {
  const keys = new Set(JSON.stringify(manifest).match(/(?<="%)[\w.]+(?=%")/g));
  expect(Object.keys(manifestEnglish).sort()).toEqual([...keys].sort());
  expect(Object.keys(manifestJapanese).sort()).toEqual([...keys].sort());
  for (const key of keys) expect(slotsOf(manifestJapanese[key]), key).toEqual(slotsOf(manifestEnglish[key]));
});

test('the docs name every command and setting', () => {
  const docs = textsIn('docs', /\.md$/).join(' ').replaceAll(/\s+/g, ' ');
  const { commands, configuration } = manifest.contributes;
  const names = [
    ...commands.map(({ title }) => english(title).replace(/…$| \(.*/, '')),
    ...Object.keys(configuration.properties),
  ];
  expect(names.filter((name) => !docs.includes(name))).toEqual([]);
});

// VS Code gives up on a pattern after a few seconds, but looks for a plain name at once.
test('a project at the root of a large workspace activates the extension without a search', () => {
  expect(manifest.activationEvents).toContain('workspaceContains:dbt_project.yml');
});
