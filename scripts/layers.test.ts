import { expect, test } from 'vitest';
import { layerViolations } from './layers';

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
