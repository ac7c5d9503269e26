import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { contentsOf, type FileContents, Files, isInside, type ListedFile } from '../../base/files';
import { untracked } from '../../base/memo';
import type { Pacer } from '../../base/pacer';
import type { Repository, TreeEntry } from './git';

/**
 * The files of a commit, at the paths of the working tree. What the commit cannot hold, such as dbt itself,
 * the profile and the installed packages, is read from the working tree.
 */
export class RevisionFiles extends Files {
  /** The commit of each submodule, by its folder. */
  readonly submodules = new Map<string, string>();
  private readonly entries = new Map<string, TreeEntry>();
  private readonly loaded = new Map<string, FileContents>();

  /** @param shared Gives the files and folders in the repository that serve both sides. */
  constructor(
    private readonly repository: Repository,
    tree: readonly TreeEntry[],
    private readonly working: Files,
    private readonly shared: () => readonly string[],
  ) {
    super();
    for (const entry of tree) {
      const path = join(repository.top, entry.path);
      if (entry.kind === 'submodule') this.submodules.set(path, entry.oid);
      else this.entries.set(path, entry);
    }
  }

  /** Reads in one go those of these files that differ. Each would otherwise start a git of its own. */
  async preload(paths: Iterable<string>, pacer: Pacer): Promise<void> {
    const differing = new Map<string, string>();
    await pacer.each(paths, (path) => {
      const entry = this.entries.get(path);
      if (entry?.kind !== 'file' || this.loaded.has(path)) return;
      const same = this.unchanged(path, entry);
      if (same) this.loaded.set(path, same);
      else differing.set(path, entry.oid);
    });
    const blobs = await this.repository.blobs([...differing.values()]);
    for (const [path, oid] of differing) {
      const blob = blobs.get(oid);
      if (blob) this.loaded.set(path, this.decode(path, blob));
    }
  }

  override contents(path: string): FileContents {
    if (this.isShared(path)) return this.working.contents(path);
    return super.contents(path);
  }

  override list(folder: string): readonly ListedFile[] {
    return this.isShared(folder) ? this.working.list(folder) : super.list(folder);
  }

  override folders(folder: string): readonly string[] {
    return this.working.folders(folder);
  }

  isShared(path: string): boolean {
    if (!isInside(path, this.repository.top)) return true;
    return [...untracked(this.shared), ...this.submodules.keys()].some((each) => isInside(path, each));
  }

  /** Whether a file that is too large to read has other bytes in the working tree. */
  differsOnDisk(path: string): boolean {
    const oid = this.entries.get(path)?.oid;
    return oid === undefined || oidOf(readFileSync(path), oid) !== oid;
  }

  protected override readFile(path: string): FileContents {
    const entry = this.entries.get(path);
    if (!entry) return {};
    if (entry.kind === 'link') return this.contents(this.targetOf(path, entry));
    let contents = this.loaded.get(path);
    contents ??= this.unchanged(path, entry) ?? this.decode(path, this.repository.blob(entry.oid));
    this.loaded.set(path, contents);
    return contents;
  }

  /** In the working tree's order, as that decides the order of `graph.nodes`, which a template may write out. */
  protected override listFolder(folder: string): ListedFile[] {
    const working = untracked(() => this.working.list(folder));
    const ranks = new Map(working.map(({ relativePath }, index) => [relativePath, index]));
    const rankOf = ({ relativePath }: ListedFile): number => ranks.get(relativePath) ?? ranks.size;
    const listed = working.filter(({ relativePath }) => this.isShared(join(folder, relativePath)));
    for (const [path, entry] of this.entries) {
      if (!isInside(path, folder) || this.isShared(path)) continue;
      const target = entry.kind === 'link' ? this.targetOf(path, entry) : path;
      if (target === path || this.exists(target))
        listed.push({ path: target, relativePath: path.slice(folder.length + sep.length) });
    }
    return listed.sort((a, b) => rankOf(a) - rankOf(b));
  }

  private targetOf(link: string, { oid }: TreeEntry): string {
    return this.real(resolve(dirname(link), this.repository.blob(oid).toString()));
  }

  /** The working tree's own contents if they are the commit's, but for the line ends that a checkout may convert. */
  private unchanged(path: string, { oid }: TreeEntry): FileContents | undefined {
    const contents = untracked(() => this.working.contents(path));
    if (contents.text === undefined) return undefined;
    const text = (contents.hasByteOrderMark ? '\uFEFF' : '') + contents.text;
    const isSame = (candidate: string): boolean => oidOf(Buffer.from(candidate), oid) === oid;
    return isSame(text) || (text.includes('\r\n') && isSame(text.replaceAll('\r\n', '\n')))
      ? contents
      : undefined;
  }

  /** Git LFS commits a pointer, which holds the hash of the file. */
  private decode(path: string, blob: Buffer): FileContents {
    const hash = /^version https:\/\/git-lfs\S+\noid sha256:(\w+)/.exec(blob.toString('latin1', 0, 200))?.[1];
    const working = untracked(() => this.working.contents(path));
    const isPointedAt =
      hash &&
      hash ===
        createHash('sha256')
          .update(working.text ?? '')
          .digest('hex');
    return isPointedAt ? working : contentsOf(blob);
  }
}

/** The id that git gives these bytes, in a repository whose ids look like `example`. */
function oidOf(bytes: Buffer, example: string): string {
  const hash = createHash(example.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}
