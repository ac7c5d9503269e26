import { findNode } from '../ide/lineage/describe';
import type { ProjectSession } from '../workspace/session';
import { docsOf, nodeAt, placeToOpen, relativesOn, testsOn } from '../ide/sidebar';
import type { Node } from '../project';
import type { NodeReference } from '../protocol/sidebar';
import { sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  server.workspace.on('changed', (_session, { causes }) => {
    if (causes.has('answers')) server.notify('headwater/sidebarChanged', {});
  });

  server.onRequest('headwater/nodeAt', ({ uri, position }) => {
    const cursor = server.cursor({ textDocument: { uri }, position });
    const node = cursor && nodeAt(cursor.session.project, cursor.file, cursor.offset);
    return cursor && node ? { root: cursor.session.root, nodeId: node.id } : null;
  });
  server.onRequest('headwater/sidebarDocs', (reference) => {
    const { session, node } = lookUp(server, reference);
    return node ? docsOf(session.analysis, node) : null;
  });
  server.onRequest('headwater/sidebarRelatives', async (params, signal) => {
    if (params.side === 'children') await sessionAt(server, params.root).project.index({ signal });
    const { session, node } = lookUp(server, params);
    return node ? relativesOn(session.project, node, params.side) : [];
  });
  server.onRequest('headwater/sidebarTests', async (reference, signal) => {
    await sessionAt(server, reference.root).project.index({ signal });
    const { session, node } = lookUp(server, reference);
    return node ? testsOn(session.project, node) : [];
  });
  server.onRequest('headwater/sidebarLocation', async (params) => {
    const { session, node } = lookUp(server, params);
    return node ? server.convert.toLocation(await placeToOpen(session.analysis, node, params.column)) : null;
  });
}

/** The node may have been deleted since the client heard of it. */
export function lookUp(
  server: Server,
  { root, nodeId }: NodeReference,
): { session: ProjectSession; node?: Node } {
  const session = sessionAt(server, root);
  return { session, node: findNode(session.project, nodeId) };
}
