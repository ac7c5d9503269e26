import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repr } from '../../../server/jinja';
import { loadYaml, YamlError } from '../../../server/project';
import { pythonPath, runOrThrow, temporaryFolder, writeFiles } from '../../support';
import { generateYaml } from './generate';

const SEED = Number(process.env.YAML_SEED ?? 1);
const COUNT = Number(process.env.YAML_COUNT ?? 15_000);

const SAMPLES = [
  'vars:\n  regions: [\n    north,\n    south\n  ]\n',
  'a:\n  b: "one\n  two"\n  c: \'one\ntwo\'',
  'a: "x"# comment',
  'a: &a {x: 1}\nb: &b {y: 2}\nc:\n  <<: *a\n  <<: *b',
  'a: &a {x: 1}\nb: &b {<<: *a}\nc: &c {<<: *a, x: 2}\nd: {<<: [*b, *c]}',
  'a: &a {<<: *a, x: 1}',
  ...'[?]|[? ]]|[?,]|[?, a]|[?,, a]|[? : a]|[? : : a]|[? :]|{?, a}|{? : a}'.split('|'),
  'a: &x 1\nb: &x 2',
  `${'k'.repeat(1024)}: 1`,
  `${'k'.repeat(1025)}: 1`,
];

/** The value as Python prints it, or null for a text that is refused. */
function ours(text: string) {
  try {
    return repr(loadYaml(text));
  } catch (error) {
    if (error instanceof YamlError) return null;
    throw error;
  }
}

test("the reader accepts, refuses and builds what PyYAML's C loader does", async () => {
  const texts = [...SAMPLES, ...generateYaml(SEED, COUNT)];
  const folder = temporaryFolder();
  writeFiles(folder, { 'texts.json': JSON.stringify(texts) });
  const { stdout } = await runOrThrow(pythonPath(), [
    join(import.meta.dirname, 'load.py'),
    join(folder, 'texts.json'),
  ]);
  const answers: (string | null)[] = JSON.parse(stdout);
  const accepted = answers.filter((answer) => answer !== null).length;
  expect(Math.min(accepted, texts.length - accepted)).toBeGreaterThan(COUNT / 4);

  const differences = texts
    .map((text, index) => ({ text, python: answers[index], ours: ours(text) }))
    // A value that holds itself is past our limit on aliases.
    .filter(({ python, ours }) => python !== ours && !/\[\.\.\.\]|\{\.\.\.\}/.test(python ?? ''))
    .sort((a, b) => a.text.length - b.text.length);
  expect(differences.slice(0, 20)).toEqual([]);
});
