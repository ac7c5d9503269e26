import type { ProjectSession } from '../workspace/session';
import { toClientEdit } from './authoring';
import { sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  /** These commands are the user's consent to connect. */
  function connected(root: string): ProjectSession {
    const session = sessionAt(server, root);
    session.consent.give();
    return session;
  }

  server.onRequest('headwater/catalog', async ({ root }, signal) => {
    const { newCatalog } = await import('../ide/authoring/catalog');
    const { file, text, missing } = await newCatalog(connected(root).analysis, signal);
    return { uri: server.convert.toUri(file), text, missing };
  });
  server.onRequest('headwater/undeclaredTables', async ({ root, schema }, signal) => {
    const { undeclaredTables } = await import('../ide/authoring/sources');
    return undeclaredTables(connected(root).analysis, schema, signal);
  });
  server.onRequest('headwater/sourceYaml', async ({ root, schema, tables }, signal) => {
    const [{ generateSource }, { textAfter }] = await Promise.all([
      import('../ide/authoring/sources'),
      import('../ide/authoring'),
    ]);
    const { analysis, project } = connected(root);
    const edit = await generateSource(analysis, schema, tables, signal);
    return toClientEdit(server, edit, textAfter(project, edit));
  });
}
