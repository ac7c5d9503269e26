import { parseSqlInThreads } from '../sql/parse/cache';
import { runCli } from './run';

// A reader that stops early, as `head` does, is no fault of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

parseSqlInThreads(new URL('parser.worker.js', import.meta.url));

// Not `process.exit`, which would cut off output that a pipe has yet to take.
process.exitCode = await runCli(process.argv.slice(2));
