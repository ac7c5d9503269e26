// Usage: npm run conformance:check -- PROJECT_DIR [--profiles-dir DIR] [--target NAME] [--vars YAML] [--dbt PATH]
//                                                 [--offline]
// For a project that dbt accepts: `headwater check` must find no error in it, and each fault planted in a copy.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../scripts/toolchain/install';
import { groupBy } from '../../server/base/values';
import { check, checkPlanted } from './checking';

const text = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'profiles-dir': text, target: text, vars: text, dbt: text, offline: { type: 'boolean' } },
});
if (positionals.length !== 1) {
  console.error('Usage: npm run conformance:check -- PROJECT_DIR [OPTIONS]. See docs/diagnostics.md.');
  process.exit(2);
}

const absolute = (path?: string) => path && resolve(process.env.INIT_CWD ?? '', path);
const [root, profilesDir, dbt] = [positionals[0], values['profiles-dir'], values.dbt].map(absolute);
const subject = { ...values, root: root!, profilesDir, dbt };
if (!dbt) await install('dbt');

const diagnostics = await check(subject);
const errors = diagnostics.filter(({ severity }) => severity === 'error');
console.log(`As it is: ${errors.length} errors.`);
for (const [kind, { length }] of groupBy(diagnostics, ({ severity, code }) => `${severity} ${code}`))
  console.log(`  ${length} × ${kind}`);
for (const { file, line, message } of errors.slice(0, 20)) console.log(`  ${file}:${line} ${message}`);

const planted = await checkPlanted(subject);
const missed = planted.filter(({ found }) => !found);
console.log(`Planted: ${planted.length - missed.length} of ${planted.length} found.`);
for (const { kind, code } of missed) console.log(`  missed: ${kind} (${code})`);
process.exit(errors.length + missed.length > 0 ? 1 : 0);
