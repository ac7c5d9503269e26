import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A new folder holding these files, removed when the run ends. */
export function temporaryFolder(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(runFolder(), 't'));
  writeFiles(folder, files);
  return folder;
}

/** Writes files given by relative path, making their folders. */
export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** The first process to ask owns the folder. Test workers inherit it, as they are killed without warning. */
export function runFolder(): string {
  if (process.env.HEADWATER_RUN_FOLDER) return process.env.HEADWATER_RUN_FOLDER;
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'headwater-')));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  // The servers that tests and benchmarks start must not use the developer's own cache.
  process.env.HEADWATER_CACHE_DIR = join(folder, 'cache');
  return (process.env.HEADWATER_RUN_FOLDER = folder);
}
