import { basename } from 'node:path';
import { Files, groupBy, MemoMap } from '../../project';
import type { FileContents, ListedFile } from '../../base/files';
import type { Replacement } from '../../checks';
import { applyEdits } from './edits';
import type { RenamePlan } from './types';

/** The files as they will be after a rename. Nothing is written. */
export class RenamedFiles extends Files {
  private readonly changed = new Map<string, FileContents>();
  private readonly overlay = new MemoMap((path) => this.changed.get(path));
  private readonly destinations: ReadonlyMap<string, string>;

  constructor(
    private readonly base: Files,
    { edits, moves }: Pick<RenamePlan, 'edits' | 'moves'>,
  ) {
    super();
    this.destinations = new Map(moves.map(({ from, to }) => [from, to]));
    for (const [file, inFile] of groupBy(edits, (edit) => edit.file)) this.setEdits(file, inFile);
    for (const { from, to } of moves) {
      // A seed is not read while parsing, and can be large.
      const contents = this.changed.get(from) ?? (/\.csv$/i.test(from) ? { text: '' } : base.contents(from));
      this.changed.set(to, contents).set(from, {});
    }
  }

  /** Replaces all of a file's edits. Whatever has read the file follows. */
  setEdits(file: string, edits: readonly Replacement[]): void {
    this.changed.set(file, { text: applyEdits(this.base.read(file) ?? '', edits) });
    this.overlay.invalidate(file);
  }

  destinationOf(file: string): string {
    return this.destinations.get(file) ?? file;
  }

  override contents(path: string): FileContents {
    return this.overlay.get(path) ?? this.base.contents(path);
  }

  override exists(path: string): boolean {
    return this.changed.has(path) ? this.read(path) !== undefined : this.base.exists(path);
  }

  override list(folder: string): readonly ListedFile[] {
    return this.base.list(folder).map((listed) => {
      const path = this.destinations.get(listed.path);
      if (!path) return listed;
      const { relativePath } = listed;
      return { path, relativePath: relativePath.slice(0, -basename(relativePath).length) + basename(path) };
    });
  }
}
