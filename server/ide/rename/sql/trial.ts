import * as l10n from '@vscode/l10n';
import { Analysis } from '../../../analysis';
import type { ColumnGraph } from '../../../analysis/columns/graph';
import type { Replacement } from '../../../checks';
import type { Node, Span } from '../../../project';
import { distinctSpans } from '../edits';
import { afterEdits, leftoversOf } from '../leftovers';
import { RenamedFiles } from '../renamedFiles';
import { RenameRefusal, type RenameWarning, type Renaming } from '../types';

/** A copy of the project in memory, with the edits so far. All spans are in the files as they are now. */
export class Trial {
  readonly before: ColumnGraph;
  readonly after: ColumnGraph;
  private readonly files: RenamedFiles;
  private readonly edited = new Map<string, { text: string | undefined; edits: Map<number, Replacement> }>();
  private readonly warnings: RenameWarning[] = [];

  constructor(analysis: Analysis, signal: AbortSignal) {
    const { project, deferSettings } = analysis;
    this.files = new RenamedFiles(project.files, { edits: [], moves: [] });
    const inputs = {
      files: this.files,
      options: project.options(),
      deferSettings,
      sharesAnswersWith: analysis,
    };
    this.before = analysis.columns.graph(signal);
    this.after = new Analysis(project.root, { ...inputs, warehouse: () => undefined }).columns.graph(signal);
  }

  add(edits: readonly Replacement[]): void {
    this.update(edits, (inFile, edit) => inFile.set(edit.start, edit));
  }

  remove(edits: readonly Replacement[]): void {
    this.update(edits, (inFile, edit) => inFile.delete(edit.start));
  }

  has({ file, start }: Span): boolean {
    return this.edited.get(file)?.edits.has(start) ?? false;
  }

  warn(span: Span, message: string): void {
    this.warnings.push({ span, message });
  }

  hasWarningIn(file: string): boolean {
    return this.warnings.some(({ span }) => span.file === file);
  }

  /** A model, snapshot, analysis or singular test as it will be. */
  nodeAfter({ file, id }: Node): Node | undefined {
    return this.after.project.nodesInFile(file).find((node) => node.id === id);
  }

  finish(): Renaming {
    if ([...this.edited].some(([file, { text }]) => this.before.project.files.read(file) !== text))
      throw new RenameRefusal(l10n.t('A file changed meanwhile. Rename again.'));
    const edits = distinctSpans([...this.edited.values()].flatMap((it) => [...it.edits.values()]));
    // The first warning about a line is its cause, and `leftoversOf` keeps the last.
    const warnings = this.warnings.map((warning) => afterEdits(this.files, edits, warning)).reverse();
    return { edits, moves: [], leftovers: leftoversOf(this.files, warnings).reverse() };
  }

  private update(
    edits: readonly Replacement[],
    change: (inFile: Map<number, Replacement>, edit: Replacement) => void,
  ): void {
    for (const file of new Set(edits.map((edit) => edit.file))) {
      const entry = this.edited.get(file) ?? { text: this.before.project.files.read(file), edits: new Map() };
      this.edited.set(file, entry);
      for (const edit of edits) if (edit.file === file) change(entry.edits, edit);
      this.files.setEdits(file, [...entry.edits.values()]);
    }
  }
}
