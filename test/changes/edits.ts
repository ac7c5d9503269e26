/** Edits of the kinds that people make, which know nothing of how changes are followed. */
import type { Random } from '../conformance/sql/mutate';

type Operator = [name: string, pattern: RegExp, replace: (match: string, count: number) => string];

const swap = (one: string, other: string) => (match: string) => (match.toLowerCase() === one ? other : one);

const ON_SQL: Operator[] = [
  ['change a number', /(?<![\w.'-]|by )\d+\b(?![.'-])/g, (number) => `${Number(number) + 1}`],
  ['change a sign', / [-+*] (?!from)/g, swap(' + ', ' - ')],
  ['turn a comparison', / [<>] /g, swap(' < ', ' > ')],
  ['change a join', /\b(?:left |inner )?join\b/g, swap('left join', 'inner join')],
  ['change an aggregate', /\b(?:sum|max|min)\(/g, swap('max(', 'min(')],
  ['add a column', /\nfrom\b/g, (from, count) => `\n  , ${count} as extra_${count}${from}`],
  ['remove a column', /^ +,.*\n|(?<=,\n) +.*,\n/gm, () => ''],
  ['rename a column', / as \w+(?=,?$)/gm, (alias) => `${alias}_2`],
  [
    'swap two columns',
    /^ +,.*\n +,.*\n/gm,
    (lines) =>
      lines
        .split(/(?<=\n)/)
        .toReversed()
        .join(''),
  ],
  ['retype a column', /(?<=^ +, )\w+$/gm, (name) => `cast(${name} as decimal(12, 2)) as ${name}`],
  ['add distinct', /\bselect(?! distinct)/g, () => 'select distinct'],
  ['drop duplicates', /\bunion all\b/g, () => 'union'],
  ['add a filter', /(?<=from \{\{ ref\('\w+'\) \}\})\n$/g, () => '\nwhere id <> 2\n'],
  ['add a comment', /\n/g, (_, count) => (count % 2 === 0 ? ' -- why\n' : ' {# why #}\n')],
  ['make a view', /^(?=select|with)/g, () => "{{ config(materialized='view') }}\n"],
  ['add a tag', /^(?=select|with)/g, () => "{{ config(tags=['daily']) }}\n"],
  ['add an alias', /^(?=select|with)/g, (_, count) => `{{ config(alias='moved_${count}') }}\n`],
];
const ON_CSV: Operator[] = [
  ['change a cell', /(?<=,)\d+(?=,|$)/gm, (number) => `${Number(number) + 1}`],
  ['remove a row', /(?<=\n).+\n/g, () => ''],
  ['give a cell decimals', /(?<=,)\d+$/gm, (number) => `${number}.5`],
];
const ON_YAML: Operator[] = [
  ['change a var', /(?<=vars:\n +\w+: )\d+/g, (number) => `${Number(number) + 9}`],
];

/** Undefined if the operator that was drawn has no place in the text. */
export function randomEdit(file: string, text: string, random: Random, count: number) {
  const operators = file.endsWith('.sql') ? ON_SQL : file.endsWith('.csv') ? ON_CSV : ON_YAML;
  const [name, pattern, replace] = operators[random(operators.length)];
  // An edit to the filter of a later run makes that run differ from a full build, whoever selects it.
  const isInFilter = (index: number) => /is_incremental\(\)(?:(?!endif)[\s\S])*$/.test(text.slice(0, index));
  const matches = [...text.matchAll(pattern)].filter(({ index }) => !isInFilter(index));
  if (matches.length === 0) return undefined;
  const { index, 0: match } = matches[random(matches.length)];
  const edited = text.slice(0, index) + replace(match, count) + text.slice(index + match.length);
  return { text: edited, label: `${name} in ${file}:${text.slice(0, index).split('\n').length}` };
}
