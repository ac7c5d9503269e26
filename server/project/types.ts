import type { AdapterFacts, AdapterPython, QuotingPolicy } from '../adapters';
import type { Dict, Value } from '../jinja';
import type { Json } from '../base/values';
import type { Invocation } from './baseContext';

export type { Json, QuotingPolicy };

/** UTF-16 offsets into a file's text, as `Files.read` gives it. Paths are absolute and real. */
export interface Span {
  file: string;
  start: number;
  end: number;
}

/** An entry of a YAML file. The index keeps no offsets for these; `locate` finds them on demand. */
export interface YamlPlace {
  file: string;
  path: readonly (string | number)[];
}

export type Place = Span | YamlPlace;

export interface Problem {
  /** Stable, as in `unknown-ref`. */
  code: string;
  severity: 'error' | 'warning' | 'info';
  message: string;
  place: Place;
  /** Where it arose, when that is inside a macro of another file. */
  origin?: Span;
}

/** A Python installation of dbt, as found on disk. */
export interface DbtInstallation {
  version: string;
  executable: string;
  python: string;
  /** The folders that hold a `dbt` package, in import order. */
  sitePackages: readonly string[];
}

/** What the user chose for one project: dbt's flags, and the environment that dbt would see. */
export interface ProjectOptions {
  dbt?: DbtInstallation;
  profilesDir?: string;
  target?: string;
  /** The text of `--vars`. */
  vars?: string;
  /** Defaults to `.env` beside dbt_project.yml. dbt 1.12 also loads the nearest `.env` at or above that folder. */
  envFile?: string;
  env: Readonly<Record<string, string | undefined>>;
  /** For an adapter whose members are not written out. */
  adapterFacts?: AdapterFacts;
  adapterPython?: AdapterPython;
  /** The clock and the invocation id of the parse, for a project that is compared with another. */
  invocation?: Invocation;
}

export interface Profile {
  file: string;
  name: string;
  targetName: string;
  targetNames: readonly string[];
  adapterType: string;
  /** The chosen target, rendered, with dbt's aliases (`catalog`, `dbname`) resolved. Holds secrets. */
  credentials: Readonly<Record<string, Json>>;
}

export type ResourceType =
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

export interface RefCall {
  name: string;
  package?: string;
  version?: string;
  /** The version before it became text: it may be a number. */
  writtenVersion?: Value;
  /** The call in the node's own file; for a ref made inside a macro, the call of that macro. */
  place: Place;
}

export interface SourceCall {
  source: string;
  table: string;
  place: Place;
}

export interface DocumentedColumn {
  name: string;
  description: string;
  dataType?: string;
  place: YamlPlace;
}

/** One layer of a node's config, such as a folder in dbt_project.yml or a `config()` call. */
export interface ConfigLayer {
  values: Dict;
  /** Before Jinja, for a layer of dbt_project.yml. */
  unrendered?: Dict;
  /** For YAML, the mapping that holds the keys (which may be spelled with `+` or `-` there). */
  place: Place;
}

export interface GenericTest {
  name: string;
  namespace?: string;
  kwargs: Dict;
  columnName?: string;
  /** The tested node, which may be a source. */
  attachedTo: string;
  /** dbt's `file_key_name`, as in `models.orders`. */
  fileKey: string;
}

/** An entry of a properties file, with Jinja rendered except in descriptions, tests and hooks. */
export interface Properties {
  values: Dict;
  place: YamlPlace;
  /** For a metric in the form of dbt 1.12: the same metric in the older form, with `type_params`. */
  restated?: Dict;
  /** For a version of a model, these include the ones that it inherits. */
  columns: readonly { values: Dict; place: YamlPlace }[];
}

/** A node as dbt's parser sees it. Immutable: an edit makes a new one. */
export interface Node {
  /** dbt's `unique_id`. */
  id: string;
  /** Decides which fields templates see. */
  dbtVersion: string;
  resourceType: ResourceType;
  packageName: string;
  /** For a source, the table's name. */
  name: string;
  sourceName?: string;
  version?: Value;
  latestVersion?: Value;
  fqn: readonly string[];
  file: string;
  /** dbt's `path` and `original_file_path`. */
  path: string;
  originalFilePath: string;
  language: 'sql' | 'python' | 'javascript';
  /** The template, and where it starts in `file` (absent when the template is generated). */
  rawCode: string;
  codeOffset?: number;
  enabled: boolean;
  config: Dict;
  /** Lowest precedence first. */
  configLayers: readonly ConfigLayer[];
  tags: readonly string[];
  database: string | null;
  schema: string;
  /** For a source, its identifier. */
  alias: string;
  relationName: string | null;
  refs: readonly RefCall[];
  sources: readonly SourceCall[];
  functions: readonly RefCall[];
  metrics: readonly RefCall[];
  /** For a node with code: the layers that its `config()` calls made, and the macros that it called itself. */
  configCalls?: readonly ConfigLayer[];
  macroIds?: readonly string[];
  /** Another package whose properties file sets this node's config. dbt then takes it for the node's own. */
  configuredBy?: string;
  properties?: Properties;
  /** For a source: the entry that holds its table, and the parts that its `quoting` sets. */
  sourceProperties?: Properties & { quoting: Partial<QuotingPolicy> };
  test?: GenericTest;
  /** For a function: the files of its overloads, each parsed as if it stood alone. They are not in the graph. */
  overloads?: readonly Node[];
  /** dbt's `batch`, on the copy of a microbatch model that a plan makes for each batch. */
  batch?: Dict;
  /** Why dbt would refuse this node. What was learnt before the fault is kept. */
  problems: readonly Problem[];
}

export interface Macro {
  id: string;
  /** As dbt names it: `test_unique`, `materialization_table_default`. */
  name: string;
  packageName: string;
  kind: 'macro' | 'test' | 'materialization';
  file: string;
}

export interface DocsBlock {
  name: string;
  packageName: string;
  contents: string;
  span: Span;
}
