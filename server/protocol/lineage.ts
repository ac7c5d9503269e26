import type { ChangeKind } from './changes';
import type { TextLocation } from './messages';

declare module './messages' {
  interface Requests {
    'headwater/lineage': { params: LineageParams; result: LineageResult };
    /** Null when the node has gone. With a column, the definition is that column's. */
    'headwater/lineageDetails': { params: NodeOrColumn; result: LineageDetails | null };
    /** Asks the warehouse, if it may be asked, for the columns of these nodes. */
    'headwater/lineageCatalog': { params: { root: string; nodeIds: string[] }; result: null };
    /** The column of a node that the name at a position is, or is made from. */
    'headwater/lineageColumnAt': {
      params: { uri: string; position: TextLocation['range']['start'] };
      result: NodeOrColumn | null;
    };
    /** The project's nodes whose name holds the text, best first. */
    'headwater/lineageSearch': { params: { root: string; text: string }; result: LineageMatch[] };
  }
}

/** The editor command that shows the lineage of the active file, of a URI, or of `{ root, nodeId, column? }`. */
export const SHOW_LINEAGE_COMMAND = 'headwater.showLineage';

export type Side = 'upstream' | 'downstream';

/** A depth that reaches every ancestor or descendant. JSON has no infinity. */
export const ANY_DEPTH = 9999;

/** What the user did to one side of one node, which overrides the depth there. */
export interface Expansion {
  nodeId: string;
  side: Side;
  /** `unfolded` also shows the neighbours that would be folded into a group. */
  state: 'collapsed' | 'expanded' | 'unfolded';
}

export interface ColumnReference {
  nodeId: string;
  column: string;
}

/** Which part of the project to draw. */
export interface LineageQuery {
  depth: Record<Side, number>;
  expansions: Expansion[];
  /** A dbt selector, drawn in place of the neighbourhood. */
  selector?: string;
  /** Draws what differs from a git revision, in place of the neighbourhood. */
  showsChanges?: boolean;
  /** The nodes that show their columns. */
  openNodes: string[];
  /** The column whose path is followed. */
  trace?: ColumnReference;
  /** Whether that path also takes in what decides the rows, upstream and downstream. */
  followsFilters?: boolean;
}

export type LineageKind =
  | 'model'
  | 'seed'
  | 'snapshot'
  | 'analysis'
  | 'test'
  | 'unit_test'
  | 'function'
  | 'operation'
  | 'source'
  | 'exposure'
  | 'metric'
  | 'semantic_model'
  | 'saved_query';

export interface LineageNode {
  id: string;
  kind: LineageKind;
  name: string;
  version?: { name: string; isLatest: boolean };
  /** A model's materialization, a source's name or an exposure's type. */
  variety?: string;
  /** Set for a node of an installed package. */
  packageName?: string;
  testCount: number;
  /** Why the node's parents may not be all that it has. */
  problem?: string;
  /** Set while changes are shown. */
  change?: ChangeKind;
  /** How many neighbours on each side are not drawn. */
  hidden: Record<Side, number>;
}

/** Stands for the neighbours of `ownerId` when they are too many to draw. */
export interface LineageGroup {
  id: string;
  ownerId: string;
  side: Side;
  members: { id: string; name: string }[];
}

export interface LineageEdge {
  from: string;
  to: string;
  /** Known only from before the child stopped compiling. */
  remembered?: boolean;
}

export interface LineageColumn {
  name: string;
  type?: string;
  description?: string;
}

export interface ChangedColumn {
  name: string;
  change: ChangeKind;
}

export interface NodeColumns {
  columns: LineageColumn[];
  /** Why there may be more columns than these. */
  incomplete?: string;
}

export type ColumnEdgeKind = 'copy' | 'derived' | 'filter';

export interface TraceEdge {
  /** An end has no column when it is a group, or stands for the rows of a whole node. */
  from: { nodeId: string; column?: string };
  to: { nodeId: string; column?: string };
  kind: ColumnEdgeKind;
  expression?: string;
}

export interface ColumnTrace {
  start: ColumnReference;
  edges: TraceEdge[];
  /** Where the path could not be followed further. */
  unknowns: { nodeId: string; column?: string; reason: string }[];
}

export interface LineageGraph {
  root: string;
  focusId?: string;
  nodes: LineageNode[];
  groups: LineageGroup[];
  edges: LineageEdge[];
  columns: Record<string, NodeColumns>;
  /** While changes are shown: the revision's label, and the columns that differ in each node. */
  changes?: { base: string; columns: Record<string, ChangedColumn[]> };
  trace?: ColumnTrace;
  /** Why the SQL of the node in focus cannot be read now. Columns and path are then from before that. */
  staleBecause?: string;
  /** The project is still being indexed, so children and tests are missing. */
  indexing: boolean;
  /** More nodes were asked for than are drawn. */
  truncated: boolean;
}

export interface NodeReference {
  root: string;
  nodeId: string;
}

export interface NodeOrColumn extends NodeReference {
  column?: string;
}

export interface LineageParams {
  /** The project's folder, as a path. */
  root: string;
  focusId?: string;
  query: LineageQuery;
  /** The revision for `showsChanges`. By default, the merge base with the default branch. */
  ref?: string;
  /** Without it, a project that is still being indexed answers at once with what is upstream. */
  waitForIndex: boolean;
}

export type LineageResult =
  { kind: 'graph'; graph: LineageGraph } | { kind: 'noNode' } | { kind: 'error'; message: string };

export interface LineageDetails {
  nodeId: string;
  description: string;
  relationName?: string;
  path: string;
  tags: string[];
  tests: { name: string; column?: string }[];
  definition: TextLocation;
  problem?: TextLocation;
}

export type LineageMatch = Pick<LineageNode, 'id' | 'kind' | 'name' | 'version' | 'variety' | 'packageName'>;

/** The outcome of a node's last build or freshness check. */
export interface NodeActivity {
  state: 'running' | 'passed' | 'warned' | 'failed' | 'skipped';
  /** Whether `state` is that of a freshness check. */
  isFreshness: boolean;
  message?: string;
}

export type NodeAction =
  | 'open'
  | 'openProblem'
  | 'focus'
  | 'preview'
  | 'execute'
  | 'build'
  | 'buildUpstream'
  | 'buildDownstream'
  | 'test'
  | 'checkFreshness';

export type ToLineagePage =
  | { type: 'state'; query: LineageQuery; pinned: boolean; result: LineageResult }
  | { type: 'busy' }
  | { type: 'activity'; nodes: Record<string, NodeActivity> }
  | { type: 'details'; details: LineageDetails }
  | { type: 'matches'; text: string; matches: LineageMatch[] };

export type FromLineagePage =
  | { type: 'query'; query: LineageQuery }
  | { type: 'pin'; pinned: boolean }
  | { type: 'act'; action: NodeAction; nodeId: string; column?: string }
  | { type: 'details'; nodeId: string }
  | { type: 'search'; text: string }
  | { type: 'export'; format: 'svg' | 'png'; base64: string }
  | { type: 'exportFailed'; message: string };
