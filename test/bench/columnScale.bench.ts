// How column analysis grows with the size of a model, or of a chain. Target: ten times the size costs 12 times.
import { columnProblems } from '../../server/checks/columns/problems';
import { completionsAt } from '../../server/ide/columns/completion';
import { openSession } from '../columns/session';
import { temporaryFolder } from '../support';
import { rounded } from './support/measure';

const times = (count: number, text: (n: number) => string): string[] =>
  Array.from({ length: count }, (_, n) => text(n));
const chain = (count: number, config: string): string[] => [
  'select 1 as a, 2 as b',
  ...times(count, (n) => `${config} select * from {{ ref('m${n}') }} where a > ${n}`),
];

/** Each gives the models m0, m1 and so on, of which the last is asked about. */
const SHAPES: Record<string, [number, (size: number) => string[]]> = {
  columns: [
    300,
    (size) => [
      `select ${times(size, (n) => `1 as c${n}`)}`,
      `select ${times(size, (n) => `c${n} + 1 as d${n}`)} from {{ ref('m0') }}`,
    ],
  ],
  CTEs: [
    300,
    (size) => [
      `with c0 as (select 1 as a, 2 as b), ${times(size, (n) => `c${n + 1} as (select p.a, q.b from c${n} p, c0 q)`)} select a from c${size}`,
    ],
  ],
  'union branches': [
    40,
    (size) => [
      `select ${times(size, (n) => `1 as c${n}`)}`,
      times(size, (n) => `select c${n} as a from {{ ref('m0') }}`).join(' union all '),
    ],
  ],
  'chain of views': [100, (size) => chain(size, '')],
  'chain of ephemeral models': [100, (size) => chain(size, "{{ config(materialized='ephemeral') }}")],
};

if (!process.argv[2]) {
  const rows: Record<string, unknown> = {};
  for (const [name, [size, generate]] of Object.entries(SHAPES)) {
    // The first run loads the parser and warms the code, on other text so that no parse is reused.
    await measure(generate(size), 'warm');
    const [small, large] = [
      await measure(generate(size), 'small'),
      await measure(generate(10 * size), 'large'),
    ];
    rows[name] = {
      size,
      ms: rounded(small.ms),
      'ms at 10x': rounded(large.ms),
      times: rounded(large.ms / small.ms),
      'peak MB so far': large.megabytes,
    };
  }
  console.table(rows);
}

/** The processor time of the diagnostics of every model, and of completion and a trace in the last. */
async function measure(models: string[], tag: string): Promise<{ ms: number; megabytes: number }> {
  const session = openSession(
    temporaryFolder({
      'dbt_project.yml': 'name: scale\nprofile: scale\n',
      'profiles.yml': 'scale: { target: dev, outputs: { dev: { type: duckdb } } }',
      ...Object.fromEntries(models.map((sql, n) => [`models/m${n}.sql`, `${sql} -- ${tag}`])),
    }),
  );
  const { analysis } = session;
  await analysis.project.index();
  const last = analysis.project.node(`model.scale.m${models.length - 1}`);
  const before = process.cpuUsage();
  for (const node of analysis.project.nodes()) await columnProblems(analysis, [node]);
  const { columns, complete } = await analysis.columns.of(last);
  if (!complete) throw new Error('The columns were not worked out.');
  await completionsAt(analysis.columns.graph(), {
    file: last.file,
    offset: last.rawCode.lastIndexOf('select ') + 7,
  });
  await analysis.columns.trace(last, columns[0].name);
  const { user, system } = process.cpuUsage(before);
  await session.close();
  return { ms: (user + system) / 1000, megabytes: Math.round(process.resourceUsage().maxRSS / 1024) };
}
