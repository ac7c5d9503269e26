import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Trino } from 'trino-client';
import { install, Unavailable } from './install';
import { isWindows, toolFolder } from './paths';
import { freePort, startService } from './processes';
import { temporaryFolder, writeFiles } from './temporary';
import { treasureDataFunctions } from './treasure-data';

export interface TrinoOptions {
  /** The plain HTTP port. A free one by default. */
  port?: number;
  /** Added to config.properties. */
  config?: Record<string, string | number | boolean>;
  /** More files, by their path under etc/. */
  files?: Record<string, string>;
  /** More plugins, by their folder's name. */
  plugins?: string[];
  /** Only the memory and tpch catalogs, which starts sooner. */
  minimal?: boolean;
}

export interface TrinoServer {
  url: string;
  port: number;
  /** Kills it without warning. */
  stop(): Promise<void>;
}

/** For a short life, much of which goes on loading classes. The quick compiler alone gets a code cache that Trino overflows. */
const JVM_OPTIONS = [
  '-Xms1G',
  '-Xmx3G',
  '-XX:+UseSerialGC',
  '-XX:MetaspaceSize=512M',
  '-XX:TieredStopAtLevel=1',
  '-XX:ReservedCodeCacheSize=256M',
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
  '-Xmn700M',
  '-Djdk.attach.allowAttachSelf=true',
];

/** Starts a Trino on loopback, with the catalogs td-presto (Iceberg), memory, tpch and blackhole. */
export async function startTrino(options: TrinoOptions = {}): Promise<TrinoServer> {
  if (isWindows) throw new Unavailable('Trino does not run on Windows. Set TRINO_URL to a running server.');
  await install('trino');
  const port = options.port ?? (await freePort());
  const url = `http://127.0.0.1:${port}`;
  const home = toolFolder('trino');
  const etc = configure(port, options);
  const service = startService('bash', [join(home, 'bin/trino-server'), 'run', '--etc-dir', etc], {
    env: {
      ...process.env,
      PATH: join(home, 'bin') + delimiter + process.env.PATH,
      JAVA_HOME: join(home, 'lib/jvm'),
    },
  });
  await service.until(() => service.output().includes('SERVER STARTED') || undefined);
  // A server with authentication refuses us, which also shows that it is up.
  await service.until(() =>
    queryTrino('select count(*) from tpch.tiny.region', url).catch((error: Error) =>
      /status code 40[13]/.test(error.message) ? [] : undefined,
    ),
  );
  return { url, port, stop: () => service.stop() };
}

/** Makes `trinoUrl()` work here and in child processes. Starts a server unless TRINO_URL names one. */
export async function provideTrino(options?: TrinoOptions): Promise<() => Promise<void>> {
  const server = process.env.TRINO_URL ? undefined : await startTrino(options);
  process.env.TRINO_URL ||= server?.url;
  for (const statement of treasureDataFunctions()) await queryTrino(statement);
  return async () => server?.stop();
}

export function trinoUrl(): string {
  if (!process.env.TRINO_URL)
    throw new Error('No Trino is running for this suite, and TRINO_URL is not set.');
  return process.env.TRINO_URL;
}

/** Runs one statement without any of Headwater's code, to set up or to check a test. */
export async function queryTrino(sql: string, url = trinoUrl()): Promise<unknown[][]> {
  const trino = Trino.create({ server: url, extraHeaders: { 'X-Trino-User': 'test' } });
  const rows: unknown[][] = [];
  for await (const page of await trino.query(sql)) {
    if (page.error) throw new Error(`${page.error.message}\n${sql}`);
    rows.push(...(page.data ?? []));
  }
  return rows;
}

/** Runs a file of statements that each end a line with a semicolon. */
export async function runTrinoScript(file: string): Promise<void> {
  for (const statement of readFileSync(file, 'utf8').split(/;\r?\n/)) await queryTrino(statement);
}

function configure(port: number, options: TrinoOptions): string {
  const folder = temporaryFolder();
  const catalogs: Record<string, Record<string, string>> = {
    memory: { 'connector.name': 'memory' },
    tpch: { 'connector.name': 'tpch' },
  };
  if (!options.minimal) {
    catalogs.blackhole = { 'connector.name': 'blackhole' };
    // Iceberg, because Treasure Data takes DELETE and renames.
    catalogs['td-presto'] = {
      'connector.name': 'iceberg',
      'iceberg.catalog.type': 'TESTING_FILE_METASTORE',
      'hive.metastore.catalog.dir': pathToFileURL(temporaryFolder()).href,
      // Statistics only steer the planner, and each write would compute and commit them.
      'iceberg.extended-statistics.enabled': 'false',
      'iceberg.table-statistics-enabled': 'false',
    };
  }

  mkdirSync(join(folder, 'plugin'));
  const connectors = Object.values(catalogs).map((catalog) => catalog['connector.name']!);
  for (const plugin of new Set([...connectors, ...(options.plugins ?? [])])) {
    symlinkSync(join(toolFolder('trino'), 'opt/trino-server/plugin', plugin), join(folder, 'plugin', plugin));
  }

  const etc = join(folder, 'etc');
  writeFiles(etc, {
    'config.properties': properties({
      coordinator: true,
      'node-scheduler.include-coordinator': true,
      'http-server.http.port': port,
      'discovery.uri': `http://127.0.0.1:${port}`,
      'node.bind-ip': '127.0.0.1',
      'node.internal-address': '127.0.0.1',
      'plugin.dir': join(folder, 'plugin'),
      'sql.default-function-catalog': 'memory',
      'sql.default-function-schema': 'default',
      'sql.path': 'memory.default',
      // Tests send many small queries, on few cores.
      'task.concurrency': 1,
      'task.max-writer-count': 1,
      'scale-writers': false,
      'redistribute-writes': false,
      'enable-dynamic-filtering': false,
      'query.max-hash-partition-count': 1,
      'query.min-hash-partition-count': 1,
      'task.info.max-age': '10s',
      ...options.config,
    }),
    'node.properties': properties({
      'node.environment': 'test',
      'node.id': 'one',
      'node.data-dir': join(folder, 'data'),
    }),
    'jvm.config': JVM_OPTIONS.join('\n'),
    ...Object.fromEntries(
      Object.entries(catalogs).map(([name, values]) => [`catalog/${name}.properties`, properties(values)]),
    ),
    ...options.files,
  });
  return etc;
}

function properties(values: Record<string, string | number | boolean>): string {
  return Object.entries(values)
    .map(([key, value]) => `${key}=${value}\n`)
    .join('');
}
