// Usage: npm run conformance:rename -- FOLDER [--count 50] [--per-build 10] [--seed TEXT] [--subfolder DIR] [--schema NAME]
// The project must build on DuckDB from its own seeds, and have its packages installed. It is copied first.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { renameAtRandom } from './randomRenames';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '50' },
    'per-build': { type: 'string', default: '10' },
    seed: { type: 'string', default: '1' },
    subfolder: { type: 'string' },
    schema: { type: 'string' },
  },
});
if (positionals.length !== 1) throw new Error('Name one project folder.');
const { built, files, columns, refused, listed, milliseconds, faults } = await renameAtRandom(
  resolve(positionals[0]),
  {
    ...values,
    count: Number(values.count),
    perBuild: Number(values['per-build']),
    findsUnstable: true,
    log: console.log,
  },
);
const median = milliseconds.toSorted((a, b) => a - b)[milliseconds.length >> 1];
console.log(`Built: ${built} renames, which edited ${files} files and renamed ${columns} columns of tables.`);
console.log(
  `Time of a rename: ${Math.round(median)} ms at the median, ${Math.round(Math.max(...milliseconds))} ms at most.`,
);
for (const [title, lines] of Object.entries({ Refused: refused, 'Listed places': listed, Faults: faults }))
  console.log([`${title}: ${lines.length}`, ...lines].join('\n  '));
process.exitCode = faults.length > 0 || built < Number(values.count) ? 1 : 0;
