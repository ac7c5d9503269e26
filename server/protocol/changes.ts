import type { TextLocation } from './messages';

declare module './messages' {
  interface Requests {
    /** Compares the working tree with a git revision. It asks the warehouse nothing. */
    'headwater/changes': { params: ChangesParams; result: ChangeReport<TextLocation> };
    /** A changed node's compiled SQL on each side. Null once it no longer differs. */
    'headwater/changedSql': {
      params: ChangesParams & { nodeId: string };
      result: { base: string; head: string } | null;
    };
  }
}

export interface ChangesParams {
  /** The project's folder, as a path. */
  root: string;
  /** By default, the merge base with the default branch. */
  ref?: string;
  /** Straight after a key, git is not asked again what `ref` means. */
  isTyping?: boolean;
}

export interface ReportedNode {
  id: string;
  name: string;
  resourceType: string;
}

export interface ColumnChanges {
  added: readonly string[];
  removed: readonly string[];
  /** Computed differently, or from something that is. */
  changed: readonly string[];
  /** Those of `changed` whose type is known on both sides, and differs. */
  retyped: readonly { name: string; from: string; to: string }[];
}

export type ChangeKind = 'added' | 'removed' | 'modified' | 'affected';

export interface ReportedChange<Place> extends ReportedNode {
  /** An `affected` node is defined as before, and changes with a parent. */
  change: ChangeKind;
  /** Absent for a removed node. */
  place?: Place;
  aspects: readonly string[];
  configKeys: readonly string[];
  /** `path` is relative to the project, with `/`. `place` is absent where the file is gone. */
  causes: readonly { path: string; line: number; place?: Place }[];
  /** The ids of its parents among the reported nodes. */
  parents: readonly string[];
  columns: ColumnChanges;
  rowsChanged: boolean;
  hasSql: boolean;
}

export interface ChangeReport<Place> {
  /** As in `the merge base with origin/main (1a2b3c4)`. */
  base: { label: string; commit: string; gitFolder: string };
  changes: readonly ReportedChange<Place>[];
  broken: readonly {
    node?: ReportedNode;
    code: string;
    message: string;
    path: string;
    line: number;
    place: Place;
  }[];
  destructive: readonly { node: ReportedNode; sql: string; place: Place }[];
  exposures: readonly (ReportedNode & { place: Place })[];
  /** Parents come first. */
  rebuild: readonly (ReportedNode & { reason: string; needsFullRefresh: boolean; place: Place })[];
  /** The `dbt build` commands, in order. */
  steps: readonly { nodeIds: readonly string[]; fullRefresh: boolean }[];
  notes: readonly string[];
}
