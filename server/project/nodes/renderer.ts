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
  Partial<Pick<Node, 'sourceName' | 'language' | 'rawCode' | 'codeOffset' | 'tags' | 'schema' | 'alias'>> &
  Partial<Pick<Node, 'properties' | 'sourceProperties' | 'test' | 'problems'>>;

/** A node before its code or properties have had a say. */
export function draftNode({ profile, dbtVersion }: Configuration, identity: Identity, config: Dict): Node {
  const { database = null, schema } = profile.credentials;
  // Every field is named, so that all nodes share one shape in V8. A spread gave each kind of node its own.
  return {
    id: identity.id,
    resourceType: identity.resourceType,
    packageName: identity.packageName,
    name: identity.name,
    sourceName: identity.sourceName,
    version: undefined,
    latestVersion: undefined,
    fqn: identity.fqn,
    file: identity.file,
    path: identity.path,
    originalFilePath: identity.originalFilePath,
    codeOffset: identity.codeOffset,
    configCalls: undefined,
    macroIds: undefined,
    configuredBy: undefined,
    properties: identity.properties,
    sourceProperties: identity.sourceProperties,
    test: identity.test,
    overloads: undefined,
    dbtVersion,
    language: identity.language ?? 'sql',
    rawCode: identity.rawCode ?? '',
    enabled: true,
    config,
    configLayers: NOTHING,
    tags: identity.tags ?? NOTHING,
    database: database === null ? null : String(database),
    schema: identity.schema ?? String(schema ?? ''),
    alias: identity.alias ?? identity.name,
    relationName: null,
    refs: NOTHING,
    sources: NOTHING,
    functions: NOTHING,
    metrics: NOTHING,
    problems: identity.problems ?? NOTHING,
  };
}
