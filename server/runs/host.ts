import type { EventEmitter } from 'node:events';
import type { Analysis } from '../analysis';
import type { DbtRunner, FoundDbt } from '../dbt';
import type { Profile, Project } from '../project';
import type { Cause } from '../protocol/workspace';
import type { Warehouse } from '../warehouse';

/** What a run needs of an open project: its analysis, its dbt and its warehouse. */
export interface RunHost extends EventEmitter<SessionEvents> {
  readonly root: string;
  readonly project: Project;
  readonly analysis: Analysis;
  readonly dbt: FoundDbt;
  readonly runner: DbtRunner;
  readonly trusted: boolean;
  readonly settings: RunSettings;
  /** The project's own folder for what is stored. Whoever writes there creates it. */
  readonly storageDir: string;
  /** The connection for the current profile and target. Throws a message when there can be none. */
  warehouse(): Warehouse;
  /** A connection of the caller's own, to close, with other values in the current target. */
  warehouseWith(credentials: Profile['credentials']): Warehouse;
  /** Call before starting any process. */
  requireTrust(): void;
  /** Looks for dbt again, which may have been installed since. */
  reconfigure(): void;
  /** Call after anything that may have changed the warehouse. */
  noteBuilt(): void;
}

export interface Change {
  causes: ReadonlySet<Cause>;
  files: ReadonlySet<string>;
}

export interface SessionEvents {
  changed: [Change];
  built: [];
}

export interface RunSettings {
  dbtPath?: string;
  /** The Python extension's interpreter: a place to look for dbt. */
  pythonPath?: string;
  /** Unset: the one that the project configures, or else whichever is installed. */
  formatter?: 'sqlfmt' | 'sqlfluff';
  extraArguments: readonly string[];
  protectedTargets: readonly string[];
  /** Selectors of the nodes whose tables must not be scanned. */
  excludeFromFingerprints?: readonly string[];
}
