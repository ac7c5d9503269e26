import type { Span } from '../project';
import type { TextLocation } from '../protocol/messages';
import { changesOf } from '../workspace/changes';
import { sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  server.onRequest('headwater/changes', async ({ root, ref, isTyping }, signal) => {
    const { reportOf } = await import('../ide/changes/report');
    const comparison = await changesOf(sessionAt(server, root)).compare({ ref, isTyping, signal });
    const report = await reportOf(comparison, { mayAsk: false, signal });
    const locate = (span: Span): TextLocation => server.convert.toLocation(span);
    const located = <Item extends { place: Span }>(
      item: Item,
    ): Omit<Item, 'place'> & { place: TextLocation } => ({ ...item, place: locate(item.place) });
    return {
      ...report,
      changes: report.changes.map(({ place, causes, ...change }) => ({
        ...change,
        place: place && locate(place),
        causes: causes.map((cause) => ({ ...cause, place: cause.place && locate(cause.place) })),
      })),
      broken: report.broken.map(located),
      destructive: report.destructive.map(located),
      exposures: report.exposures.map(located),
      rebuild: report.rebuild.map(located),
    };
  });
  server.onRequest('headwater/changedSql', async ({ root, ref, isTyping, nodeId }, signal) => {
    const { sqlOf } = await import('../ide/changes/report');
    return sqlOf(await changesOf(sessionAt(server, root)).compare({ ref, isTyping, signal }), nodeId) ?? null;
  });
}
