import { buildsOf } from '../runs/build/builds';
import { scriptOf } from '../runs/build/script';
import { sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  const { workspace } = server;
  const announce = (): void => server.notify('headwater/runsChanged', {});
  workspace.on('closed', announce);
  workspace.on('opened', (session) => {
    buildsOf(session).on('historyChanged', announce);
    // Listing removes the secrets that an earlier release stored, which must not wait for the view to open.
    buildsOf(session)
      .history.list()
      .catch((error: unknown) => server.logError(error));
    announce();
  });

  server.onRequest('headwater/runs', async () => {
    const runs = await Promise.all(workspace.sessions().map((session) => buildsOf(session).history.list()));
    return runs.flat().sort((left, right) => right.startedAt - left.startedAt);
  });

  server.onRequest('headwater/runDetails', async ({ root, id }) => {
    return (await buildsOf(sessionAt(server, root)).history.find(id)) ?? null;
  });

  server.onRequest('headwater/runScript', async ({ root, id, nodeId }) => {
    const run = await buildsOf(sessionAt(server, root)).history.find(id);
    if (!run) throw new Error('This run is no longer in the history.');
    return scriptOf(run, nodeId);
  });

  server.onRequest('headwater/clearRuns', async () => {
    await Promise.all(workspace.sessions().map((session) => buildsOf(session).history.clear()));
    announce();
    return null;
  });
}
