// Usage: npm run conformance -- PROJECT_DIR [--profiles-dir DIR] [--target NAME] [--vars YAML] [--dbt PATH]
//                                           [--offline] [--parse-only] [--keep DIR] [--once]
// --keep leaves dbt's manifests in DIR, and uses those that are there. --once leaves out dbt's second run.
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from '../../scripts/toolchain/install';
import { temporaryFolder } from '../../scripts/toolchain/temporary';
import { groupBy } from '../../server/base/values';
import { differences, excerpt, isUnstable, type Difference } from './compare';
import { entriesOfDbt, entriesOfHeadwater } from './manifests';

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'profiles-dir': text,
    target: text,
    vars: text,
    dbt: text,
    keep: text,
    offline: flag,
    once: flag,
    'parse-only': flag,
  },
});
if (positionals.length !== 1) {
  console.error('Usage: npm run conformance -- PROJECT_DIR [OPTIONS]. See docs/compatibility.md.');
  process.exit(2);
}

const absolute = (path?: string) => path && resolve(process.env.INIT_CWD ?? '', path);
const subject = {
  ...values,
  parseOnly: values['parse-only'],
  root: absolute(positionals[0])!,
  profilesDir: absolute(values['profiles-dir']),
  dbt: absolute(values.dbt),
};
const folder = absolute(values.keep) ?? temporaryFolder();

if (!subject.dbt) await install('dbt');
const expected = await entriesOfDbt(subject, folder);
const { entries, errors } = await entriesOfHeadwater(subject);
const found = differences(expected, entries);
const second =
  found.length > 0 && !values.once ? await entriesOfDbt(subject, join(folder, 'second')) : expected;
const real = found.filter((difference) => !isUnstable(difference, expected, second));

const differing = new Set(real.map(({ id }) => id));
const unstable = new Set(found.map(({ id }) => id).filter((id) => !differing.has(id)));
const kinds = groupBy(Object.keys({ ...expected, ...entries }), (id) => id.split('.')[0]);
console.table(
  Object.fromEntries(
    [...kinds, ['all', [...kinds.values()].flat()] as const].map(([kind, ids]) => {
      const count = (among: Set<string>) => ids.filter((id) => among.has(id)).length;
      const identical = ids.length - count(differing) - count(unstable);
      return [
        kind,
        { nodes: ids.length, identical, 'unstable in dbt': count(unstable), different: count(differing) },
      ];
    }),
  ),
);
printCauses('Different', real);
printCauses(
  'Unstable in dbt',
  found.filter(({ id }) => unstable.has(id)),
);
if (errors.length > 0)
  console.log(`\n${errors.length} errors that dbt does not give:\n${errors.slice(0, 10).join('\n')}`);
process.exit(real.length + errors.length > 0 ? 1 : 0);

function printCauses(title: string, all: Difference[]): void {
  const causes = [...groupBy(all, ({ cause }) => cause)].sort(([, a], [, b]) => b.length - a.length);
  for (const [cause, group] of causes) {
    console.log(
      `\n${title}: ${cause}, ${group.length} nodes, ${group.filter((it) => it.isSilent).length} of them silent`,
    );
    for (const difference of group.slice(0, 2)) {
      const [dbt, headwater] = excerpt(difference);
      console.log(`  ${difference.id}\n    dbt        ${dbt}\n    Headwater  ${headwater}`);
    }
  }
}
