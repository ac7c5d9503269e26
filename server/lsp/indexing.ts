import * as l10n from '@vscode/l10n';
import type { WorkDoneProgressServerReporter } from 'vscode-languageserver';
import type { ProjectSession } from '../workspace/session';
import type { Server } from './server';

/** No progress is shown for this long, so that indexing after one edit does not flash an item. */
const QUIET_MS = 400;

/** Brings a project's whole index up to date, showing progress if that takes a while. */
export async function indexWithProgress(
  server: Server,
  { project }: ProjectSession,
  signal: AbortSignal,
): Promise<void> {
  const startedAt = Date.now();
  let reporter: Promise<WorkDoneProgressServerReporter> | undefined;
  let lastPercent = -1;

  async function begin(): Promise<WorkDoneProgressServerReporter> {
    const created = await server.connection.window.createWorkDoneProgress();
    created.begin(l10n.t('Indexing {0}', project.name()), 0);
    return created;
  }

  function onProgress(done: number, total: number): void {
    const percent = Math.floor((100 * done) / total);
    if (Date.now() - startedAt < QUIET_MS || percent === lastPercent) return;
    lastPercent = percent;
    reporter ??= begin();
    void reporter.then((begun) => begun.report(percent, `${done}/${total}`));
  }

  try {
    await project.index({ signal, onProgress });
  } finally {
    void reporter?.then((begun) => begun.done());
  }
}
