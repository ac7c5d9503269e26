import type { Dict, Value } from '../../jinja';
import type { Configuration } from '../configuration';
import type { ConfigLayer, Node, Place, Problem, RefCall, SourceCall } from '../types';

/** What rendering a node at parse time learns. Renders add to it. */
export interface Captured {
  refs: RefCall[];
  sources: SourceCall[];
  functions: RefCall[];
  metrics: RefCall[];
  configCalls: ConfigLayer[];
  /** The macros that the template itself called, and not those that they called. */
  macroIds: Set<string>;
  problems: Problem[];
}

/** The index needs templates rendered in dbt's context, which lies above it, so it is handed this. */
export interface Renderer {
  /** Renders a node's own code, or else `snippets`, with `execute` false. A fault ends in `captured`. */
  capture(node: Node, captured: Captured, snippets?: readonly Snippet[]): void;
  /** Runs `generate_database_name` or one of its kin. */
  generateName(component: 'database' | 'schema' | 'alias', custom: Value, node: Node): Value;
  relationName(node: Node): string;
  /** Settles when a node that is being parsed in another thread may have changed. Undefined if there is none. */
  unfinished(signal?: AbortSignal): Promise<void> | undefined;
}

/** A template that is a string in a config or a property. */
export interface Snippet {
  code: string;
  place: Place;
}

export interface Parser {
  configuration: Configuration;
  renderer: Renderer;
}

export function nothingCaptured(): Captured {
  return {
    refs: [],
    sources: [],
    functions: [],
    metrics: [],
    configCalls: [],
    macroIds: new Set(),
    problems: [],
  };
}

export const NOTHING: readonly never[] = [];

export type Identity = Pick<Node, 'id' | 'resourceType' | 'packageName' | 'name' | 'fqn'> &
  Pick<Node, 'file' | 'path' | 'originalFilePath'> &
  Partial<Node>;

/** A node before its code or properties have had a say. */
export function draftNode({ profile }: Configuration, identity: Identity, config: Dict): Node {
  const { database = null, schema } = profile.credentials;
  return {
    language: 'sql',
    rawCode: '',
    enabled: true,
    config,
    configLayers: NOTHING,
    tags: NOTHING,
    database: database === null ? null : String(database),
    schema: String(schema ?? ''),
    alias: identity.name,
    relationName: null,
    refs: NOTHING,
    sources: NOTHING,
    functions: NOTHING,
    metrics: NOTHING,
    problems: NOTHING,
    ...identity,
  };
}
