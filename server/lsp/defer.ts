import { checkManifest } from '../analysis/defer';
import '../protocol/defer';
import { sessionAt } from './build';
import type { Server } from './server';

export function register(server: Server): void {
  server.onRequest('headwater/checkManifest', ({ root, file }) => {
    checkManifest(sessionAt(server, root).analysis, file);
    return null;
  });
}
