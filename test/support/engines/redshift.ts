import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { postgresPort, queryPostgres } from '../../../scripts/toolchain/postgres';
import { oncePerRun } from '../once';
import { uniqueName } from '../projects';
import { type Engine, targetOf } from './targets';

/** What dbt-redshift's macros read, and Postgres lacks. */
const REDSHIFT_OBJECTS = `
  set allow_system_table_mods = on;
  create or replace function pg_catalog.getdate() returns timestamp return localtimestamp;
  create or replace function pg_catalog.pg_get_late_binding_view_cols() returns setof record language sql
    as 'select null::name, null::name, null::name, null::varchar, null::int limit 0';
  create or replace view pg_catalog.svv_external_columns (schemaname, tablename, columnname, external_type, columnnum)
    as select '', '', '', '', 0 limit 0`;

/** Postgres, in a schema of its own, behind a proxy that lets Redshift's driver sign in. */
export async function startRedshift(): Promise<Engine> {
  await oncePerRun('redshift', async () => String(await queryPostgres(REDSHIFT_OBJECTS)));
  const proxy = createServer((client) => client.once('data', (startup) => forward(client, startup)));
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = proxy.address() as AddressInfo;
  return {
    target: targetOf('redshift', { port, schema: uniqueName('dev') }),
    env: {},
    stop: async () => proxy.close(),
  };
}

const CANCEL_REQUEST = 80877102;

function forward(client: Socket, startup: Buffer): void {
  const server = connect({ port: postgresPort(), host: '127.0.0.1', noDelay: true });
  server.write(startup.readInt32BE(4) === CANCEL_REQUEST ? startup : withKnownParameters(startup));
  pipeline(client.setNoDelay(), server, () => {});
  pipeline(server, withPlainVersion, client, () => {});
}

/** Postgres refuses the start-up parameters that only Redshift knows. */
function withKnownParameters(startup: Buffer): Buffer {
  const kept = startup.toString('latin1', 7).match(/(?<=\0)(user|database)\0[^\0]*\0/g) ?? [];
  const message = Buffer.concat([startup.subarray(0, 8), Buffer.from(`${kept.join('')}\0`, 'latin1')]);
  message.writeInt32BE(message.length);
  return message;
}

/** The driver cannot read the packager's name that follows Postgres' version. Spaces keep the message's length. */
async function* withPlainVersion(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const blank = (text: string) => ' '.repeat(text.length);
  for await (const chunk of chunks)
    yield Buffer.from(
      chunk.toString('latin1').replace(/(?<=server_version\0[\d.]+) [^\0]*/, blank),
      'latin1',
    );
}
