import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

/** A hash of the server's sources, which the bundler fills in. */
declare const HEADWATER_BUILD: string | undefined;

const MAX_BYTES = 200 * 1024 * 1024;
/** Each write looks at every file, and each change of vars or of build leaves small ones behind. */
export const MAX_FILES = 1000;
/** Eviction removes nothing else, so a folder that holds other files is safe to name. */
const OWN_FILE = /^[\da-f]{64}\.gz(\.[\da-f-]{36})?$/;

/** Texts on disk, by key. It never fails: what cannot be read is missing, and what cannot be written is dropped. */
export class CacheFolder {
  /** @param build Part of every key, so that no build reads what another wrote. */
  constructor(
    private readonly path: string,
    private readonly build: string,
    private readonly maxBytes = MAX_BYTES,
  ) {}

  async read(key: string): Promise<string | undefined> {
    const file = this.fileOf(key);
    try {
      // gzip's checksum refuses a file that is damaged or cut short.
      const bytes = await promisify(gunzip)(await readFile(file), { chunkSize: 1 << 20 });
      const label = this.labelOf(key);
      if (bytes.toString('utf8', 0, label.length) !== label) return undefined;
      await utimes(file, new Date(), new Date()).catch(() => undefined);
      return bytes.toString('utf8', label.length);
    } catch {
      return undefined;
    }
  }

  /** The rename makes the file appear whole, so processes need no lock: the last writer wins. */
  async write(key: string, text: string): Promise<void> {
    const file = this.fileOf(key);
    const partial = `${file}.${randomUUID()}`;
    try {
      const bytes = await promisify(gzip)(this.labelOf(key) + text, { level: 1, chunkSize: 1 << 20 });
      if (bytes.length > this.maxBytes) return;
      await mkdir(this.path, { recursive: true, mode: 0o700 });
      await this.evict(this.maxBytes - bytes.length, basename(file));
      await writeFile(partial, bytes, { mode: 0o600 });
      await rename(partial, file);
    } catch {
      await rm(partial, { force: true }).catch(() => undefined);
    }
  }

  /** Keeps the files last used, up to this many bytes. The file that is about to be replaced needs no room. */
  private async evict(room: number, replaced: string): Promise<void> {
    const names = (await readdir(this.path)).filter((name) => OWN_FILE.test(name) && name !== replaced);
    const files = await Promise.all(
      names.map(async (name) => {
        const file = join(this.path, name);
        // Another process may have removed it since.
        const { size = 0, mtimeMs = 0 } = (await stat(file).catch(() => undefined)) ?? {};
        return { file, size, mtimeMs };
      }),
    );
    for (const [index, { file, size }] of files.sort((a, b) => b.mtimeMs - a.mtimeMs).entries())
      if ((room -= size) < 0 || index + 1 >= MAX_FILES) await rm(file, { force: true });
  }

  /** A file's name, and the start of its text. */
  private labelOf(key: string): string {
    return createHash('sha256').update(`${this.build}\n${key}`).digest('hex');
  }

  private fileOf(key: string): string {
    return join(this.path, `${this.labelOf(key)}.gz`);
  }
}

/** Undefined when the server runs from its sources, as nothing then tells one version from the next. */
export function userCacheFolder(): CacheFolder | undefined {
  if (typeof HEADWATER_BUILD === 'undefined') return undefined;
  const path = process.env.HEADWATER_CACHE_DIR || defaultCachePath();
  return path === undefined ? undefined : new CacheFolder(path, `${HEADWATER_BUILD} ${process.version}`);
}

/** Undefined for a user with no home, as in a container. An empty HOME would put the cache in the project. */
export function defaultCachePath(): string | undefined {
  try {
    const folder = platformFolder();
    return isAbsolute(folder) ? join(folder, 'headwater', 'cache') : undefined;
  } catch {
    return undefined;
  }
}

function platformFolder(): string {
  const { LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return XDG_CACHE_HOME;
  if (process.platform === 'win32') return LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}
