import { isDeepStrictEqual } from 'node:util';
import { memoize } from '../base/memo';
import { Freshness } from '../runs/freshness/freshness';
import { freshnessLenses } from '../runs/freshness/lenses';
import type { ProjectSession } from '../workspace/session';
import { CHECK_FRESHNESS_COMMAND, type SourceFreshness } from '../protocol/freshness';
import { sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  const freshnessOf = memoize((session: ProjectSession) => new Freshness(session));
  const announced = new WeakMap<ProjectSession, SourceFreshness[]>();
  const announce = (session: ProjectSession): void => {
    const sources = freshnessOf(session).known();
    if (isDeepStrictEqual(sources, announced.get(session) ?? [])) return;
    announced.set(session, sources);
    server.notify('headwater/freshnessChanged', { root: session.root, sources });
    if (!server.clientCapabilities.workspace?.codeLens?.refreshSupport) return;
    server.connection
      .sendRequest('workspace/codeLens/refresh')
      .catch((error: unknown) => server.logError(error));
  };
  server.workspace.on('changed', announce);

  server.onRequest('headwater/freshness', ({ root }) => freshnessOf(sessionAt(server, root)).known());
  server.onRequest('headwater/checkFreshness', async ({ root, nodeIds, target }, signal) => {
    const session = sessionAt(server, root);
    const results = await freshnessOf(session).check(nodeIds, signal, target);
    announce(session);
    return results;
  });

  server.providers.codeLens.push(({ session, file }) => {
    if (!/\.ya?ml$/.test(file)) return [];
    return freshnessLenses(session.project, file, freshnessOf(session).known()).map(
      ({ nodeId, span, ...shown }) => ({
        range: server.convert.toRange(span),
        command: { ...shown, command: CHECK_FRESHNESS_COMMAND, arguments: [{ root: session.root, nodeId }] },
      }),
    );
  });
}
