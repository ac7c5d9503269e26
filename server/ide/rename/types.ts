import type { Node, Span } from '../../project';
import type { Replacement } from '../../checks';

/** Something that can be renamed. */
export interface Subject {
  name: string;
  /** Throws a `RenameRefusal`. */
  rename(newName: string, signal: AbortSignal): Promise<Renaming>;
}

/** All of one rename. The edits are in the files as they are now, and come before the moves. */
export interface Renaming {
  edits: Replacement[];
  moves: Move[];
  leftovers: Leftover[];
  /** The models whose tables keep the old column until they are built with `--full-refresh`. */
  fullRefresh?: string[];
}

export interface Move {
  from: string;
  to: string;
}

/** A place that the user must look at, as it will be after the rename. Lines count from 1. */
export interface Leftover {
  file: string;
  line: number;
  message: string;
}

/** The edits of a rename, before `verifyRename` has checked them. */
export interface RenamePlan {
  oldName: string;
  newName: string;
  edits: Replacement[];
  moves: Move[];
  /** The nodes that get the new name. */
  nodes: readonly Node[];
}

export interface RenameWarning {
  span: Span;
  message: string;
}

/** A rename that cannot be made safely. Its message is for the user. */
export class RenameRefusal extends Error {}
