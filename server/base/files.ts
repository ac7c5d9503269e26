import { isUtf8 } from 'node:buffer';
import { opendirSync, readFileSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { rename } from 'node:fs/promises';
import { basename, dirname, extname, join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Inputs } from './cache/inputs';
import { PROJECT_LIMITS } from './limits';
import { MemoMap } from './memo';

export interface FileContents {
  text?: string;
  /** Why a file that exists has no text. */
  fault?: string;
  /** With a `fault`, what can still be made out of the file. It only tells which words the file holds. */
  roughText?: string;
  hasByteOrderMark?: boolean;
}

export interface ListedFile {
  path: string;
  /** Below the listed folder, with the platform's separators. */
  relativePath: string;
}

/** The disk, with open buffers laid over it. Whatever reads through here follows later changes. */
export class Files {
  private readonly buffers = new Map<string, string>();
  private readonly saved = new MemoMap((path) => this.readFile(path), sameContents);
  private readonly current = new MemoMap((path): FileContents => {
    const text = this.buffers.get(path);
    return text === undefined ? this.saved.get(path) : { text };
  }, sameContents);
  private readonly trees = new MemoMap((folder) => this.listFolder(folder), isDeepStrictEqual);
  private readonly subfolders = new MemoMap(listFolders, isDeepStrictEqual);

  read(path: string): string | undefined {
    return this.contents(path).text;
  }

  contents(path: string): FileContents {
    return this.current.get(path);
  }

  exists(path: string): boolean {
    const { text, fault } = this.contents(path);
    return text !== undefined || fault !== undefined;
  }

  /** Every file below a folder, in the order that dbt meets them. */
  list(folder: string): readonly ListedFile[] {
    return this.trees.get(folder);
  }

  /** The real paths of the folders directly inside one. */
  folders(folder: string): readonly string[] {
    return this.subfolders.get(folder);
  }

  /** @param isSecret Names the files of which not even a digest may be stored. */
  addInputs(inputs: Inputs, isSecret: (path: string) => boolean): void {
    inputs.add(
      'file',
      () => this.current,
      ({ text, fault, roughText, hasByteOrderMark = false }, path) =>
        isSecret(path)
          ? undefined
          : JSON.stringify([text?.length, fault, roughText, hasByteOrderMark]) + text,
    );
    inputs.add('tree', () => this.trees);
    inputs.add('folders', () => this.subfolders);
  }

  /** Whether the file's buffer differs from the disk. */
  isUnsaved(path: string): boolean {
    return this.buffers.has(path) && this.buffers.get(path) !== this.saved.get(path).text;
  }

  /** A copy, for another `Files` that is to see the same project. */
  openBuffers(): Map<string, string> {
    return new Map(this.buffers);
  }

  setBuffer(path: string, text: string | undefined): void {
    if (text === this.buffers.get(path)) return;
    // An editor opens a new file before its watcher reports it.
    if (!this.current.has(path) || !this.exists(path)) {
      this.saved.invalidate(path);
      this.trees.invalidateWhere((folder) => isInside(path, folder));
    }
    if (text === undefined) this.buffers.delete(path);
    else this.buffers.set(path, text);
    this.current.invalidate(path);
  }

  /** A file or a folder was created, changed or deleted. */
  changedOnDisk(path: string): void {
    for (const changed of new Set([path, this.real(path)])) {
      const overlaps = (folder: string): boolean => isInside(changed, folder) || isInside(folder, changed);
      if (isFile(changed)) this.saved.invalidate(changed);
      else this.saved.invalidateWhere((file) => isInside(file, changed));
      this.trees.invalidateWhere(overlaps);
      this.subfolders.invalidateWhere(overlaps);
    }
  }

  real(path: string): string {
    return realPath(path);
  }

  protected readFile(path: string): FileContents {
    return readFromDisk(path);
  }

  protected listFolder(folder: string): ListedFile[] {
    return listTree(folder);
  }
}

/** True for the folder itself too. */
export function isInside(path: string, folder: string): boolean {
  // Only the root of a drive ends with a separator.
  return (
    path.startsWith(folder) &&
    (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** The folder itself, then each parent. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** What dbt 1.12 allows after `.sql` and `.md`, in the order that it looks for them. */
export const JINJA_SUFFIXES: readonly string[] = ['.j2', '.jinja2', '.jinja'];

/** Splits `models/orders.sql.j2` into `orders`, `.sql` and `.j2`. */
export function splitFileName(path: string): { stem: string; extension: string; jinjaSuffix: string } {
  const last = extname(path);
  const stem = basename(path, last);
  const inner = JINJA_SUFFIXES.includes(last.toLowerCase()) ? extname(stem) : '';
  return /^\.(?:sql|md)$/i.test(inner)
    ? { stem: basename(stem, inner), extension: inner, jinjaSuffix: last }
    : { stem, extension: last, jinjaSuffix: '' };
}

/** In lower case, and `.sql` for `orders.sql.j2` too. */
export function extensionOf(path: string): string {
  return splitFileName(path).extension.toLowerCase();
}

/** Also answers for a path that is gone, or not yet there. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPath(parent), basename(path));
  }
}

/** Moves a file over another. Windows refuses while a reader or a virus scanner has either open, so this waits. */
export async function replaceFile(from: string, to: string, move = rename): Promise<void> {
  for (let delay = 10; ; delay *= 2) {
    try {
      return await move(from, to);
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (delay > LONGEST_RETRY_MS || !['EPERM', 'EACCES', 'EBUSY'].includes(code)) throw error;
      await sleep(delay);
    }
  }
}

const LONGEST_RETRY_MS = 1000;

/** In the file system's own order, which decides the order of `graph.nodes` in dbt too. */
export function entriesOf(folder: string): Dirent[] {
  const entries: Dirent[] = [];
  try {
    const directory = opendirSync(folder);
    for (let entry = directory.readSync(); entry; entry = directory.readSync()) entries.push(entry);
    directory.closeSync();
  } catch {
    // dbt passes over a folder that is missing or unreadable.
  }
  return entries;
}

const utf8 = new TextDecoder();
const TOO_LARGE = `The file is larger than ${PROJECT_LIMITS.fileBytes / 1024 / 1024} MB, the limit.`;

function readFromDisk(path: string): FileContents {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return {};
    return stats.size > 2 * PROJECT_LIMITS.fileBytes ? { fault: TOO_LARGE } : contentsOf(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === 'ENOTDIR' ? {} : { fault: message };
  }
}

export function contentsOf(bytes: Buffer): FileContents {
  // Without its zero bytes, ASCII in UTF-16 reads as itself.
  const refused = (fault: string): FileContents => ({
    fault,
    roughText: bytes.toString().replaceAll('\0', ''),
  });
  if (bytes.length > 2 * PROJECT_LIMITS.fileBytes) return { fault: TOO_LARGE };
  if (bytes.length > PROJECT_LIMITS.fileBytes) return refused(TOO_LARGE);
  if (!isUtf8(bytes)) return refused('The file is not UTF-8, which dbt requires. Save it as UTF-8.');
  return { text: utf8.decode(bytes), hasByteOrderMark: bytes[0] === 0xef && bytes[1] === 0xbb };
}

export function sameContents(a: FileContents, b: FileContents): boolean {
  return (
    a.text === b.text &&
    a.roughText === b.roughText &&
    a.fault === b.fault &&
    !a.hasByteOrderMark === !b.hasByteOrderMark
  );
}

function listTree(root: string): ListedFile[] {
  const files: ListedFile[] = [];
  const visit = (prefix: string): void => {
    const entries = entriesOf(root + sep + prefix);
    for (const entry of entries) {
      const relativePath = prefix + entry.name;
      const path = root + sep + relativePath;
      if (entry.isFile()) files.push({ path, relativePath });
      // Like dbt, follow a link to a file but not one to a folder.
      else if (entry.isSymbolicLink() && isFile(path)) files.push({ path: realPath(path), relativePath });
    }
    for (const entry of entries) if (entry.isDirectory()) visit(prefix + entry.name + sep);
  };
  visit('');
  return files;
}

function listFolders(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => !entry.isFile())
    .map((entry) => realPath(join(folder, entry.name)));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A file's time of modification in milliseconds, or 0 when there is no such file. */
export function modifiedAt(file: string): number {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() ? stats.mtimeMs : 0;
}
