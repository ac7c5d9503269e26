import '../protocol/skipping';
import { reportingTo, sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  server.onRequest('headwater/buildSkippingUnchanged', async ({ runId, job }, signal) => {
    const { buildSkippingUnchanged } = await import('../runs/skipping');
    return buildSkippingUnchanged(sessionAt(server, job.root), job, reportingTo(server, runId, signal));
  });
}
