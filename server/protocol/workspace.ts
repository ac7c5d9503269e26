import './messages';

declare module './messages' {
  interface Requests {
    /** Null for a file that belongs to no project. */
    'headwater/describeFile': { params: { uri: string }; result: FileDescription | null };
  }
  interface Notifications {
    /** Something that a project's views show may have changed: a file, the target, the warehouse. */
    'headwater/projectChanged': { projectUri: string; causes: Cause[]; fileUris: string[] };
    /** A project came or went. */
    'headwater/projectsChanged': { projectUris: string[] };
    /** Client to server. */
    'headwater/hostChanged': HostState;
  }
}

/**
 * `options` is the target, the settings, trust or the dbt found; `answers` is what the warehouse has said, or the end
 * of a slow render. `building` is `built` when another dbt may follow, which a question would lock out of its database.
 */
export type Cause = 'edit' | 'save' | 'disk' | 'options' | 'built' | 'building' | 'answers';

export interface FileDescription {
  /** The project's folder. A request that takes a file's URI to find a project also takes this. */
  projectUri: string;
  /**
   * The same folder as every `root` from the server spells it. A path made from the URI may differ: in the case of
   * its drive letter, or by a symbolic link.
   */
  root: string;
  nodes: NodeSummary[];
}

export interface NodeSummary {
  id: string;
  name: string;
  resourceType: string;
}

/** What only the editor knows. */
export interface HostState {
  trusted: boolean;
  /** The interpreter that the Python extension has chosen, by workspace folder URI. */
  interpreters?: Record<string, string>;
}

/** All optional, so that any LSP editor can start the server with none. */
export interface InitializationOptions extends Partial<HostState> {
  storageDir?: string;
  /** Target names by project folder URI, as last chosen. */
  targets?: Record<string, string>;
  /** Interface text in the editor's language, by its English. */
  translations?: Record<string, string>;
}
