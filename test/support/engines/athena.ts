import { type Outcome, type RecordedEngine, Recording, type Rows, serveRecorded } from './recorded';
import { targetOf } from './targets';

const COLUMNS = [
  { Name: 'id', Type: 'int' },
  { Name: 'name', Type: 'string' },
];
const PAGE_ROWS = 1000;
/** The newest botocore names Athena's actions by their paths, and earlier ones in a header. */
const ROUTES: Record<string, string> = {
  '/query-executions': 'StartQueryExecution',
  '/query-executions/ID': 'GetQueryExecution',
  '/query-executions/ID/results': 'GetQueryResults',
  '/query-executions/ID/stop': 'StopQueryExecution',
};
const NOT_FOUND: [number, object] = [400, { __type: 'EntityNotFoundException', message: 'Not found' }];

/** As much of the APIs of Athena, Glue, STS and S3 as dbt-athena uses. It has not been compared with the services. */
export async function startAthena(): Promise<RecordedEngine> {
  const recording = new Recording();
  const results: Outcome[] = [];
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
      const reason = result instanceof Error && result.message;
      const Status = reason
        ? { State: 'FAILED', StateChangeReason: reason, AthenaError: { ErrorMessage: reason } }
        : { State: typeof result === 'string' ? result : 'SUCCEEDED' };
      const execution = { QueryExecutionId: id, Query: 'recorded', Status, StatementType: 'DML' };
      return { QueryExecution: execution };
    },
    StopQueryExecution({ QueryExecutionId: id }) {
      recording.sent.push('StopQueryExecution');
      results[Number(id)] = 'CANCELLED';
      return {};
    },
    GetQueryResults({ QueryExecutionId: id, NextToken: token = '0' }) {
      const { columns, rows } = results[Number(id)] as Rows;
      const end = Number(token) + PAGE_ROWS;
      const page = columns.length ? [columns.map(([name]) => name), ...rows].slice(Number(token), end) : [];
      recording.rowsFetched += page.length;
      const Rows = page.map((row) => ({
        Data: row.map((cell) => (cell === null ? {} : { VarCharValue: String(cell) })),
      }));
      const ColumnInfo = columns.map(([Name, type]) => {
        const [Type, Precision = 0, Scale = 0] = type.split(/[(,)]/).filter(Boolean);
        return { Name, Type, Precision: Number(Precision), Scale: Number(Scale) };
      });
      const NextToken = end <= rows.length ? String(end) : undefined;
      return { UpdateCount: 0, NextToken, ResultSet: { Rows, ResultSetMetadata: { ColumnInfo } } };
    },
    GetWorkGroup: () => ({ WorkGroup: { Name: 'primary' } }),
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
    const [, path, id] = /^(\/query-executions(?:\/(\d+))?[^?]*)/.exec(url!) ?? [];
    const routed = path
      ? ROUTES[path.replace(/\d+/, 'ID')]
      : url!.startsWith('/workgroups/') && 'GetWorkGroup';
    const action = String(headers['x-amz-target'] ?? '').split('.')[1] ?? routed;
    const query = Object.fromEntries(new URLSearchParams(url!.split('?')[1]));
    if (action) {
      if (!actions[action]) recording.sent.push(action);
      const input = { QueryExecutionId: id, ...query, ...JSON.parse(body || '{}') };
      const output = actions[action] ? actions[action](input) : {};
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
