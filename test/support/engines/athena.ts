import { type RecordedEngine, Recording, type Rows, serveRecorded } from './recorded';
import { targetOf } from './targets';

const COLUMNS = [
  { Name: 'id', Type: 'int' },
  { Name: 'name', Type: 'string' },
];
const NOT_FOUND: [number, object] = [400, { __type: 'EntityNotFoundException', message: 'Not found' }];

/** As much of the APIs of Athena, Glue, STS and S3 as dbt-athena uses. It has not been compared with the services. */
export async function startAthena(): Promise<RecordedEngine> {
  const recording = new Recording();
  const results: (Rows | Error)[] = [];
  const tableOf = (Name: string) => {
    const { kind, sql } = recording.relations.get(Name)!;
    return {
      Name,
      DatabaseName: 'dev',
      TableType: kind === 'view' ? 'VIRTUAL_VIEW' : 'EXTERNAL_TABLE',
      Parameters: /table_type='iceberg'/.test(sql) ? { table_type: 'ICEBERG' } : {},
      StorageDescriptor: { Columns: COLUMNS, Location: `s3://staging/${Name}` },
    };
  };
  const actions: Record<string, (input: Record<string, string>) => object | undefined> = {
    StartQueryExecution({ QueryString: sql }) {
      const isQuery = /select/i.test(sql) && !/(create|insert|merge)\s/i.test(sql);
      const columns: Rows['columns'] = isQuery
        ? [
            ['id', 'integer'],
            ['name', 'varchar'],
          ]
        : [];
      return { QueryExecutionId: String(results.push(recording.receive(sql) ?? { columns, rows: [] }) - 1) };
    },
    GetQueryExecution({ QueryExecutionId: id }) {
      const result = results[Number(id)];
      const failure = result instanceof Error && {
        State: 'FAILED',
        AthenaError: { ErrorMessage: result.message },
      };
      return { QueryExecution: { Status: failure || { State: 'SUCCEEDED' }, StatementType: 'DML' } };
    },
    GetQueryResults({ QueryExecutionId: id }) {
      const { columns, rows } = results[Number(id)] as Rows;
      const Rows = [columns.map(([name]) => name), ...rows].map((row) => ({
        Data: row.map((cell) => (cell === null ? {} : { VarCharValue: String(cell) })),
      }));
      const ColumnInfo = columns.map(([Name, Type]) => ({ Name, Type }));
      return { UpdateCount: 0, ResultSet: { Rows, ResultSetMetadata: { ColumnInfo } } };
    },
    GetDatabases: () => ({ DatabaseList: [{ Name: 'dev' }] }),
    GetDatabase: ({ Name }) => (Name === 'dev' ? { Database: { Name } } : undefined),
    GetTables: () => ({ TableList: [...recording.relations.keys()].map(tableOf) }),
    GetTable: ({ Name }) => (recording.relations.has(Name) ? { Table: tableOf(Name) } : undefined),
    GetTableVersions: () => ({ TableVersions: [] }),
    GetPartitions: () => ({ Partitions: [] }),
    DeleteTable({ Name }) {
      recording.sent.push(`DeleteTable ${Name}`);
      return recording.relations.delete(Name) ? {} : undefined;
    },
  };
  const { url, stop } = await serveRecorded(({ headers, method, url }, body) => {
    const action = String(headers['x-amz-target'] ?? '').split('.')[1];
    if (action) {
      if (!actions[action]) recording.sent.push(action);
      const output = actions[action] ? actions[action](JSON.parse(body)) : {};
      return output ? [200, output] : NOT_FOUND;
    }
    if (body.includes('GetCallerIdentity')) return [200, IDENTITY];
    if (method !== 'GET') recording.sent.push(`${method} ${url}`);
    return [200, method === 'GET' ? '<ListBucketResult/>' : ''];
  });
  // The profile's endpoint serves Athena alone, and this variable sends the other services here too.
  return {
    target: targetOf('athena', { endpoint_url: url }),
    env: { AWS_ENDPOINT_URL: url },
    stop,
    recording,
  };
}

const IDENTITY =
  '<Response><GetCallerIdentityResult><Account>123456789012</Account></GetCallerIdentityResult></Response>';
