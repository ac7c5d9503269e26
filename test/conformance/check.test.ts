import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKS } from '../../server/checks/registry';
import { copyProject, repository } from '../support';
import { check, checkPlanted } from './checking';

test('headwater check passes the example, and finds each kind of fault planted in it', async () => {
  const subject = { root: copyProject('examples/shop'), offline: true };
  expect(await check(subject)).toEqual([]);
  const planted = await checkPlanted(subject);
  expect(planted).toHaveLength(13);
  expect(planted.filter(({ found }) => !found)).toEqual([]);
});

test('the code of every check is documented', () => {
  const page = ['diagnostics', 'checks']
    .map((name) => readFileSync(join(repository, `docs/${name}.md`), 'utf8'))
    .join();
  expect(CHECKS.flatMap(({ codes }) => codes).filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
