import { join } from 'node:path';
import { lastName, type Outcome, type RecordedEngine, Recording, type Rows, serveRecorded } from './recorded';
import { targetOf } from './targets';

const COLUMNS: Rows['columns'] = [
  ['id', 'int'],
  ['name', 'string'],
];

/** Stands in for a SQL warehouse, below dbt-databricks and in place of its driver. It runs no SQL. */
export async function startDatabricks(): Promise<RecordedEngine> {
  const recording = new Recording();
  function answer(sql: string): Outcome {
    const set = recording.receive(sql);
    if (set) return set;
    const described = /describe (?:table )?extended (\S+)/i.exec(sql)?.[1];
    if (described && !recording.relations.has(lastName(described)))
      return new Error(`[TABLE_OR_VIEW_NOT_FOUND] ${described}`);
    if (described && /as json/i.test(sql)) {
      const columns = COLUMNS.map(([name, type]) => ({ name, type: { name: type }, nullable: true }));
      return textRows('json_metadata', [[JSON.stringify({ columns })]]);
    }
    if (described) {
      const rows = [...COLUMNS, ['', ''], ['Provider', 'delta']].map((row) => [...row, null]);
      return textRows('col_name data_type comment', rows);
    }
    if (/information_schema`?\.`?tables/i.test(sql)) {
      const lasting = [...recording.relations].filter(([, made]) => !/temporary/i.test(made.sql));
      const rows = lasting.map(([name, { kind }]) =>
        kind === 'view' ? [name, kind, null, 'me', null] : [name, kind, 'delta', 'me', 'managed'],
      );
      return textRows('table_name table_type file_format table_owner databricks_table_type', rows);
    }
    if (/show schemas/i.test(sql)) return textRows('databaseName', [['dev']]);
    return { columns: /information_schema|^\s*show /im.test(sql) ? [] : COLUMNS, rows: [] };
  }
  const { url, stop } = await serveRecorded(({ url }, sql) => {
    if (url === '/fetched') return [200, String((recording.rowsFetched += Number(sql)))];
    const result = answer(sql);
    return [200, result instanceof Error ? { error: result.message } : JSON.stringify(result)];
  });
  const env = { PYTHONPATH: join(import.meta.dirname, 'databricks_driver'), RECORDED_DATABRICKS_URL: url };
  return { target: targetOf('databricks'), env, stop, recording };
}

function textRows(names: string, rows: unknown[][]): Rows {
  return { columns: names.split(' ').map((name) => [name, 'string']), rows };
}
