import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { type EnvironmentName, programIn, pythonPath, toolFolder } from '../../../scripts/toolchain/paths';
import { freePort, type Service, startService } from '../../../scripts/toolchain/processes';
import { temporaryFolder } from '../../../scripts/toolchain/temporary';
import { words } from '../../../server/sql/dialect';
import { uniqueName } from '../projects';
import { type Engine, NO_NETWORK, targetOf } from './targets';

type ServerName = keyof typeof SERVERS;

/** fakesnow, which translates Snowflake's SQL for DuckDB. */
export async function startSnowflake(): Promise<Engine> {
  return shared(targetOf('snowflake', { port: await portOf('snowflake'), schema: uniqueName('dev') }));
}

/** bqemulator, which translates BigQuery's SQL for DuckDB. */
export async function startBigQuery(): Promise<Engine> {
  const endpoint = `http://127.0.0.1:${await portOf('bigquery')}`;
  return shared(targetOf('bigquery', { api_endpoint: endpoint, dataset: uniqueName('dev') }));
}

/** The real engine, embedded, behind as much of its HTTP interface as dbt-clickhouse uses. */
export async function startClickHouse(): Promise<Engine> {
  return shared(targetOf('clickhouse', { port: await portOf('clickhouse'), schema: uniqueName('dev') }));
}

/** The real engine, as its Thrift server. dbt sleeps for `poll_interval` seconds, 5 by default, after each statement. */
export async function startSpark(): Promise<Engine> {
  const port = await portOf('spark');
  return shared(targetOf('spark', { port, schema: uniqueName('dev'), poll_interval: 0 }));
}

export function sparkEnv(): Record<string, string> {
  return {
    JAVA_HOME: join(toolFolder('trino'), 'lib/jvm'),
    SPARK_LOCAL_IP: '127.0.0.1',
    PYSPARK_PYTHON: pythonPath('warehouses'),
  };
}

/** Starts each server when the first test asks for its port, and keeps it for the whole run. */
export async function provideEngines(): Promise<() => Promise<void>> {
  if (process.env.HEADWATER_ENGINES_URL) return async () => {};
  const services: Service[] = [];
  const ports: Partial<Record<ServerName, Promise<string>>> = {};
  async function start(name: ServerName): Promise<string> {
    const port = await freePort();
    const [program = '', ...args] = await SERVERS[name](String(port));
    const env = { ...process.env, ...NO_NETWORK, ...sparkEnv() };
    const service = startService(program, args, { cwd: temporaryFolder(), env });
    services.push(service);
    await service.until(() => isListening(port));
    return String(port);
  }
  const server = createServer(({ url = '' }, response) => {
    const name = url.slice(1) as ServerName;
    (ports[name] ??= start(name)).then(
      (port) => response.end(port),
      (error: Error) => response.writeHead(500).end(error.message),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.HEADWATER_ENGINES_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return async () => {
    server.close().closeAllConnections();
    await Promise.all(services.map((service) => service.stop()));
  };
}

/** The command that serves each on a port. */
const SERVERS = {
  snowflake: (port: string) => script('warehouses', 'start_emulator.py', port),
  bigquery: async (port: string) => script('bqemulator', 'start_emulator.py', port, String(await freePort())),
  clickhouse: (port: string) => script('warehouses', 'clickhouse_http.py', port),
  spark: (port: string) => [
    programIn('warehouses', 'spark-submit'),
    ...words(`--master local[2] --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=1`),
    '--driver-java-options',
    '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    ...words(`--class org.apache.spark.sql.hive.thriftserver.HiveThriftServer2 spark-internal
      --hiveconf hive.server2.thrift.bind.host=127.0.0.1 --hiveconf hive.server2.thrift.port=${port}`),
  ],
};

function script(environment: EnvironmentName, file: string, ...args: string[]): string[] {
  return [pythonPath(environment), join(import.meta.dirname, file), ...args];
}

/** Each caller has a schema of its own, and the server outlives it. */
function shared(target: Engine['target']): Engine {
  return { target, env: {}, stop: async () => {} };
}

async function portOf(name: ServerName): Promise<number> {
  const response = await fetch(`${process.env.HEADWATER_ENGINES_URL}/${name}`);
  if (!response.ok) throw new Error(await response.text());
  return Number(await response.text());
}

function isListening(port: number): Promise<unknown> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => socket.destroy(),
    () => undefined,
  );
}
