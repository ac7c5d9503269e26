import { describe, expect, test } from 'vitest';
import { buildsOf } from '../../server/runs/build/builds';
import { prepareBuild } from '../../server/runs/build/job';
import { startAthena, startDatabricks, useEngine } from '../support/engines';
import { compareProbes, probeModels } from '../support/engines/probes';
import { show, useSession } from '../support/engines/session';
import { failureOf } from '../support/warehouse';

const BIG = '9007199254740993';
const WIDE = '1234567890123456789012345678.0123456780';

/** The type that the service gives, what it sends, and then our type and cell. No SQL is run. */
type Value = [string, unknown, string, unknown];

const DATABRICKS: Value[] = [
  ['int', 7, 'int', 7],
  ['bigint', BIG, 'bigint', BIG],
  ['decimal', WIDE, 'decimal(38,10)', WIDE],
  ['double', 0.30000000000000004, 'double', 0.30000000000000004],
  ['double', 'NaN', 'double', 'NaN'],
  ['float', 0.1, 'float', 0.1],
  ['string', '売上', 'string', '売上'],
  ['timestamp', '2024-02-29 10:02:03.456789+09:00', 'timestamp', '2024-02-29 01:02:03.456789+00:00'],
  ['binary', 'A', 'binary', '0x41'],
  ['array', [1, null], 'array', [1, null]],
  ['map', { a: 1 }, 'map', { a: 1 }],
];
const ATHENA: Value[] = [
  ['integer', '7', 'integer', 7],
  ['bigint', BIG, 'bigint', BIG],
  ['decimal(38,10)', WIDE, 'decimal(38,10)', WIDE],
  ['double', '1.0E-7', 'double', 1e-7],
  ['double', 'NaN', 'double', 'NaN'],
  ['float', '0.1', 'float', 0.1],
  ['varchar', '売上', 'varchar', '売上'],
  ['varchar', null, 'varchar', null],
  ['boolean', 'false', 'boolean', false],
  ['timestamp', '2024-02-29 01:02:03.456', 'timestamp', '2024-02-29 01:02:03.456'],
  [
    'timestamp with time zone',
    '2024-02-29 01:02:03.456 UTC',
    'timestamp with time zone',
    '2024-02-29 01:02:03.456 UTC',
  ],
  ['varbinary', '00 ff', 'varbinary', '0x00ff'],
  ['array', '[a, b, c]', 'array', '[a, b, c]'],
];

describe.each([
  {
    name: 'databricks',
    start: startDatabricks,
    values: DATABRICKS,
    unknowable: ['double', 'float', 'binary', 'array', 'map'],
    limited: 'select * from (\nselect numbers\n) limit 601',
    dryRun: 'describe query\nselect 1',
    cancel: 'CancelOperation',
    textType: 'string',
    error: (line: number, column: number) =>
      `[UNRESOLVED_COLUMN] No \`nope\`. SQLSTATE: 42703; line ${line} pos ${column}`,
    message: '[UNRESOLVED_COLUMN] No `nope`. SQLSTATE: 42703',
  },
  {
    name: 'athena',
    start: startAthena,
    values: ATHENA,
    unknowable: ['double', 'varbinary', 'array'],
    limited: 'select numbers',
    dryRun: 'EXPLAIN (TYPE VALIDATE)\nselect 1',
    cancel: 'StopQueryExecution',
    textType: 'varchar',
    error: (line: number, column: number) => `COLUMN_NOT_FOUND: line ${line}:${column + 1}: No 'nope'`,
    message: "COLUMN_NOT_FOUND: No 'nope'",
  },
])('$name', ({ start, values, unknowable, limited, dryRun, cancel, error, message, textType }) => {
  const engine = useEngine(async () => {
    const started = await start();
    const { answers } = started.recording;
    answers.set(/select every_type/, {
      columns: values.map(([type], index) => [`c${index}`, type]),
      rows: [values.map(([, sent]) => sent)],
    });
    answers.set(/select numbers/, {
      columns: [['n', 'int']],
      rows: Array.from({ length: 5000 }, (_, n) => [n]),
    });
    answers.set(/select for_ever/, 'RUNNING');
    answers.set(/nope/, (sql) => {
      const lines = sql.slice(0, sql.indexOf('nope')).split('\n');
      return new Error(error(lines.length, lines.at(-1)!.length));
    });
    return started;
  });
  const types = values.map(([type]) => type);
  const session = useSession(engine, {
    'models/items.sql': "{{ config(materialized='table') }} select 1 as id, 'a' as name",
    'models/broken.sql': "{{ config(materialized='table') }}\nselect 1,\n\n    2,\n  nope",
    ...probeModels("'select every_type'", types),
  });
  const node = (name: string) => session().project.nodesNamed(name)[0]!;

  test('show gives exact values and their types', async () => {
    const { columns, rows } = await show(session(), 'select every_type');
    expect(columns.map(({ type }, index) => [type, rows[0]![index]])).toEqual(
      values.map((each) => each.slice(2)),
    );
  });

  test('show fetches little more than the limit', async () => {
    engine.recording.rowsFetched = 0;
    const { rows, truncated } = await show(session(), 'select numbers', 600);
    expect([rows.flat(), truncated]).toEqual([[...Array(600).keys()], true]);
    expect([engine.recording.sent.at(-1), engine.recording.rowsFetched]).toEqual([limited, 1000]);
  });

  test('no write is sent, by show or by a template', async () => {
    await expect(show(session(), 'drop table t')).rejects.toThrow('may write');
    await show(session(), "{% do run_query('drop table t') %} select 1");
    expect(engine.recording.sent.join()).not.toContain('drop');
  });

  test('a cancel reaches the service', async () => {
    const controller = new AbortController();
    const failure = failureOf(session().warehouse().query('select for_ever', { signal: controller.signal }));
    await expect.poll(() => engine.recording.sent.at(-1)).toContain('for_ever');
    controller.abort();
    expect((await failure).kind).toBe('cancelled');
    await expect.poll(() => engine.recording.sent.at(-1)).toBe(cancel);
  });

  test('an error is placed, by a query and by a dry run', async () => {
    const [sql, warehouse] = ['\n\n select 1,\n  nope', session().warehouse()];
    const expected = { kind: 'query', message, offset: sql.indexOf('nope') };
    expect(await failureOf(warehouse.query(sql, { limit: 1 }))).toMatchObject(expected);
    expect(await failureOf(warehouse.validate(sql))).toMatchObject(expected);
    await warehouse.validate('select 1');
    expect(engine.recording.sent.at(-1)).toBe(dryRun);
  });

  test('a build places its error, and the catalog then has its table', async () => {
    const { root, project, analysis } = session();
    const builds = buildsOf(session());
    await builds.run(prepareBuild(session(), { root, action: 'run', nodeIds: [] }).job, {});
    const failures = builds.failures();
    expect(failures.map(({ span }) => project.files.read(span.file)!.slice(span.start, span.end))).toEqual([
      'nope',
    ]);
    expect(failures[0]!.message).toBe(message);
    await analysis.columns.catalog.read([node('items')]);
    expect(analysis.columns.catalog.columnsOf(node('items'))).toEqual([
      { name: 'id', type: 'int' },
      { name: 'name', type: textType },
    ]);
  });

  test('run_query gives the values that dbt gives, or none', async () => {
    expect(await compareProbes(session(), types)).toEqual({ different: [], unknowable });
  });
});
