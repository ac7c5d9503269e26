import type { Range, Syntax, SyntaxProblem } from '../../jinja';
import type { DocsBlock, Entry, IndexedMacro, KeyPath, Node, Span, YamlPlace } from '../../project';
import type { Local } from './locals';
import type { YamlNode } from '../../base/yaml';

/** One file, parsed. It depends on the file's text alone, and never throws on broken input. */
export interface Document {
  file: string;
  text: string;
  kind: DocumentKind;
  /** Whose macros and vars its Jinja sees first. For dbt's own files, the root project's. */
  packageName: string;
  /** A template inside a string comes after the one that holds the string. */
  fragments: readonly Fragment[];
  yaml?: YamlNode;
}

/** `code` is a model, an analysis, a singular test or a function. */
export type DocumentKind = 'code' | 'snapshots' | 'macros' | 'python' | 'docs' | 'properties' | 'project';

/** A template in a file: a whole model, one block, or a string of YAML or of Jinja. */
export interface Fragment extends Range {
  role: FragmentRole;
  /** The offsets of `tree`, `errors` and `locals` are into this, which for a string is its decoded text. */
  source: string;
  tree: Syntax.Root;
  errors: readonly SyntaxProblem[];
  locals: readonly Local[];
  /** For a string of YAML, where it stands. */
  yamlPath?: KeyPath;
  toFile(range: Range): Span;
  fromFile(offset: number): number;
}

/**
 * `code`, `hook` and `call` (an expression with no braces, as in `to: ref('a')`) can use macros.
 * `setting` is other YAML, which cannot. `description` adds `doc`. `text` is a string that looks like
 * a template but that dbt may never render, so nothing in it is a fault.
 */
export type FragmentRole = 'code' | 'hook' | 'call' | 'setting' | 'description' | 'docs' | 'text';

/**
 * `model` is whatever `ref` or `function` names, and an entry of YAML that describes a file's node.
 * `test` is a generic test by its short name, and `dispatch` the name given to `adapter.dispatch`.
 */
export type SymbolKind =
  'model' | 'source' | 'table' | 'macro' | 'test' | 'materialization' | 'dispatch' | 'var' | 'doc';

/** A name as it is written, before anything is looked up. */
export interface Mention {
  kind: SymbolKind;
  /** `properties` is the `name` of an entry that describes it; `config` is a key in dbt_project.yml. */
  role: 'use' | 'definition' | 'properties' | 'config';
  /** Empty when `isDynamic`. */
  name: string;
  /** The name alone, without quotes or package; when `isDynamic`, the expression that builds it. */
  span: Span;
  /** The name, or the package or source that it is looked up in, is built at run time. */
  isDynamic: boolean;
  /** A package; for a table, its source; for `dispatch`, the namespace; for a materialization, its adapter. */
  qualifier?: string;
  version?: string;
  isFunction?: boolean;
  /** For a var: the call gives a default, or only asks `has_var`. */
  hasDefault?: boolean;
  /** Set for an argument that a macro passes on to `ref` or `source`. If `isShared`, the macro uses it elsewhere too. */
  wrapper?: { isShared: boolean };
  /** For `config`: the keys down to this one, below the section. */
  fqn?: readonly string[];
  /** For a name in a template: the template, and the call if the name is called or is an argument. */
  fragment?: Fragment;
  call?: Syntax.FunCall;
}

export interface Occurrence extends Mention {
  /** Absent when the name is unknown or built at run time. */
  target?: Target;
}

/** `key` is the same for every occurrence of one symbol, all versions of a model included. */
export type Target = { key: string; name: string } & (
  | { kind: 'model' | 'table'; node: Node }
  | { kind: 'source'; entries: readonly Entry[] }
  | { kind: 'macro'; macro: IndexedMacro }
  | { kind: 'doc'; block: DocsBlock }
  /** `place` is absent for a var that is unset, or given with `--vars`. */
  | { kind: 'var'; isSet: boolean; place?: YamlPlace }
);
