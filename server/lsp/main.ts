import { setFlagsFromString } from 'node:v8';
import { createConnection, ProposedFeatures } from 'vscode-languageserver';
import {
  createProtocolConnection,
  IPCMessageReader,
  IPCMessageWriter,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { parseSqlInThreads } from '../sql';
import { Server } from './server';
import { serve } from './start';

/** How long the warehouse gets to cancel our queries, once the editor has gone. */
const CLOSE_TIMEOUT_MS = 10_000;

// Left alone, V8 lets a heap grow to four times what is in use, and this process runs all week.
setFlagsFromString('--heap-growing-percent=25');

const [reader, writer] = process.argv.includes('--node-ipc')
  ? [new IPCMessageReader(process), new IPCMessageWriter(process)]
  : [new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout)];

// The library's own connection for Node exits the moment that the editor goes, leaving queries running.
const watchDog = { shutdownReceived: false, initialize: (): void => undefined, exit };
const server = new Server(
  createConnection(
    (logger) => createProtocolConnection(reader, writer, logger),
    watchDog,
    ProposedFeatures.all,
  ),
  new URL('render.worker.js', import.meta.url),
);

function exit(code = watchDog.shutdownReceived ? 0 : 1): void {
  setTimeout(() => process.exit(code), CLOSE_TIMEOUT_MS);
  void server.workspace.close().finally(() => process.exit(code));
}

reader.onClose(() => exit());
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.once(event, () => exit());
// An error in one feature's background work must not stop the server, or print a secret as Node would.
process.on('unhandledRejection', (error) => server.logError(error));
process.on('uncaughtException', (error) => server.logError(error));
parseSqlInThreads(new URL('parser.worker.js', import.meta.url));
serve(server);
