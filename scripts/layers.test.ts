import { expect, test } from 'vitest';
import { adapterNameViolations, layerViolations } from './layers';

const violationsIn = (files: Record<string, string>) => layerViolations(new Map(Object.entries(files)));

test('imports may point down, but not up or across, even for a type', () => {
  expect(
    violationsIn({
      'ide/index.ts': `import { a } from '../project';\nimport('../runs/host');`,
      'runs/host.ts': '',
      'project/index.ts': `import type { B } from '../ide';`,
    }),
  ).toEqual(['ide/index.ts may not import runs/host.ts.', 'project/index.ts may not import ide/index.ts.']);
});

test('a cycle through three neighbouring folders is found', () => {
  const files = {
    'ide/a/one.ts': `import { b } from '../b/one';`,
    'ide/b/one.ts': `import { c } from '../c/deep/one';`,
    'ide/c/deep/one.ts': '',
  };
  expect(violationsIn(files)).toEqual([]);
  expect(violationsIn({ ...files, 'ide/c/two.ts': `export { a } from '../a/one';` })).toHaveLength(3);
});

const namesIn = (file: string, code: string) =>
  adapterNameViolations(new Map([[file, code]]), ['trino', 'duckdb']);

test.each([
  [`if (type === 'trino') run();`, `'trino'`],
  [`const known = 'trino duckdb'.split(' ');`, `'trino duckdb'`],
  [`const prefixes = { trino: 'explain' };`, 'trino'],
  [`const isDuckDb = true;`, 'isDuckDb'],
  [`new Code(sql, TRINO_DIALECT);`, 'TRINO_DIALECT'],
  [String.raw`if (/['"]\bduckdb_\w+/.test(sql)) run();`, String.raw`/['"]\bduckdb_\w+/`],
  ["const text = `It is ${type === 'trino' ? a : b}.`;", `'trino'`],
  [`import { a } from '../adapters/trino/dialect';`, `'../adapters/trino/dialect'`],
])('only records and drivers may name an adapter, as in %s', (code, token) => {
  for (const file of ['server/compile/a.ts', 'server/warehouse/adapter/a.ts', 'client/a.ts', 'webview/a.ts'])
    expect(namesIn(file, code)).toEqual([`${file} names an adapter in ${token}. Use a field of its record.`]);
  for (const folder of ['adapters', 'warehouse/trino', 'warehouse/adapter/python'])
    expect(namesIn(`server/${folder}/a.ts`, code)).toEqual([]);
});

test('comments and messages may name an adapter', () => {
  const code = `// Trino's is 'trino'.\n/** As on DuckDB. */\nfail('Preview on Trino works.', a / b, doctrinoid / 2);`;
  expect(namesIn('server/compile/a.ts', code)).toEqual([]);
});
