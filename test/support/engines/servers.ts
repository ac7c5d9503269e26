import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { type EnvironmentName, programIn, pythonPath, toolFolder } from '../../../scripts/toolchain/paths';
import { freePort, startService } from '../../../scripts/toolchain/processes';
import { temporaryFolder } from '../../../scripts/toolchain/temporary';
import { type Engine, targetOf } from './targets';

/** fakesnow, which translates Snowflake's SQL for DuckDB. */
export async function startSnowflake(): Promise<Engine> {
  const { port, stop } = await serve(programIn('warehouses', 'fakesnow'), (port) => ['-s', '-p', port]);
  return { target: targetOf('snowflake', { port }), env: {}, stop };
}

/** bqemulator, which translates BigQuery's SQL for DuckDB. */
export async function startBigQuery(): Promise<Engine> {
  const grpcPort = String(await freePort());
  const { port, stop } = await serveScript('bqemulator', 'start_bqemulator.py', grpcPort);
  return { target: targetOf('bigquery', { api_endpoint: `http://127.0.0.1:${port}` }), env: {}, stop };
}

/** The real engine, embedded, behind as much of its HTTP interface as dbt-clickhouse uses. */
export async function startClickHouse(): Promise<Engine> {
  const { port, stop } = await serveScript('warehouses', 'clickhouse_http.py');
  return { target: targetOf('clickhouse', { port }), env: {}, stop };
}

/** The real engine, as its Thrift server. */
export async function startSpark(): Promise<Engine> {
  const args = (port: string) => [
    '--master',
    'local[1]',
    '--driver-java-options',
    '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    '--conf',
    'spark.ui.enabled=false',
    '--conf',
    'spark.sql.shuffle.partitions=1',
    '--class',
    'org.apache.spark.sql.hive.thriftserver.HiveThriftServer2',
    'spark-internal',
    '--hiveconf',
    'hive.server2.thrift.bind.host=127.0.0.1',
    '--hiveconf',
    `hive.server2.thrift.port=${port}`,
  ];
  const { port, stop } = await serve(programIn('warehouses', 'spark-submit'), args, sparkEnv());
  return { target: targetOf('spark', { port }), env: {}, stop };
}

export function sparkEnv(): Record<string, string> {
  return {
    JAVA_HOME: join(toolFolder('trino'), 'lib/jvm'),
    SPARK_LOCAL_IP: '127.0.0.1',
    PYSPARK_PYTHON: pythonPath('warehouses'),
  };
}

function serveScript(environment: EnvironmentName, script: string, ...args: string[]) {
  return serve(pythonPath(environment), (port) => [join(import.meta.dirname, script), port, ...args]);
}

async function serve(program: string, args: (port: string) => string[], env: Record<string, string> = {}) {
  const port = await freePort();
  const service = startService(program, args(String(port)), {
    cwd: temporaryFolder(),
    env: { ...process.env, ...env },
  });
  await service.until(() => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
      () => socket.destroy(),
      () => undefined,
    );
  });
  return { port, stop: () => service.stop() };
}
