import { builtinNames } from '../../compile';
import { Dict } from '../../jinja';
import { GLOBALS } from '../../jinja/library/globals';
import type { IndexedMacro, Node, Project } from '../../project';
import type { Document, Mention, Occurrence, Target } from './types';

type Scope = Pick<Document, 'file' | 'packageName'>;

/** Undefined for a mention that turns out to name no symbol, such as `log` or a folder. */
export function resolve(project: Project, document: Scope, mention: Mention): Occurrence | undefined {
  const target = mention.isDynamic ? undefined : targetOf(project, document, mention);
  if (target) return { ...mention, kind: mention.role === 'config' ? target.kind : mention.kind, target };
  // A wrapper may check that a name exists before using it, so an unknown one is not reported here.
  if (mention.wrapper) return undefined;
  if (mention.role === 'config' || (mention.kind === 'var' && mention.role === 'definition'))
    return undefined;
  if (mention.kind !== 'macro' || mention.role !== 'use') return mention;
  const isCalled = mention.call !== undefined || !mention.fragment;
  return isCalled && !isBuiltinName(mention.qualifier ?? mention.name) ? mention : undefined;
}

/** False for the name of a macro in a template that dbt renders without macros. */
export function maySeeTarget({ kind, role, fragment }: Mention): boolean {
  const namesMacro = (kind === 'macro' || kind === 'test') && role !== 'definition';
  return !namesMacro || !['setting', 'description', 'docs'].includes(fragment?.role ?? '');
}

export function nodeTarget(node: Node): Target {
  const { name, packageName, sourceName } = node;
  if (sourceName !== undefined) return { kind: 'table', key: node.id, name, node };
  return { kind: 'model', key: `${node.resourceType}.${packageName}.${name}`, name, node };
}

export function macroTarget(macro: IndexedMacro): Target {
  return { kind: 'macro', key: macro.id, name: macro.name, macro };
}

/** Whether dbt or Jinja gives templates this name, in some context. */
export function isBuiltinName(name: string): boolean {
  builtins ??= new Set([...builtinNames(), ...GLOBALS.keys(), ...CONTEXTUAL_NAMES]);
  return builtins.has(name);
}

let builtins: Set<string> | undefined;
const CONTEXTUAL_NAMES = ['doc', 'debug', 'results', 'schemas', 'database_schemas', 'node', 'self', 'super'];

function targetOf(project: Project, document: Scope, mention: Mention): Target | undefined {
  const { kind, name, qualifier } = mention;
  const { properties, docs } = project.indexes;
  if (kind === 'model' || kind === 'table') {
    const node = nodeOf(project, document, mention);
    if (node || kind === 'model' || !mention.fqn) return node && nodeTarget(node);
  }
  if (kind === 'source' || kind === 'table') {
    const entries = properties.entriesNamed('sources', name);
    return entries.length > 0 ? { kind: 'source', key: `source.${name}`, name, entries } : undefined;
  }
  if (kind === 'var') return varTarget(project, document, mention);
  if (kind === 'doc') {
    const block = docs.find(name, document.packageName, qualifier);
    return block && { kind, key: `doc.${block.packageName}.${name}`, name, block };
  }
  const macro = macroOf(project, document, mention);
  return macro && macroTarget(macro);
}

/** Resolves to a disabled node too, so that navigation still reaches it. */
function nodeOf(project: Project, { packageName, file }: Scope, mention: Mention): Node | undefined {
  const { graph, nodes } = project.indexes;
  const { kind, role, name, qualifier, version, fqn } = mention;
  if (fqn) {
    const named = kind === 'table' ? nodes.sourcesNamed(fqn.at(-2) ?? '', name) : nodes.named(name);
    return named.find(
      (node) => node.fqn.slice(0, node.version === undefined ? undefined : -1).join('/') === fqn.join('/'),
    );
  }
  if (role !== 'use') {
    const named = kind === 'table' ? nodes.sourcesNamed(qualifier ?? '', name) : nodes.named(name);
    const own = named.filter((node) => node.file === file || node.properties?.place.file === file);
    return own.find((node) => node.enabled && node.version === node.latestVersion) ?? own[0] ?? named[0];
  }
  const call = { name, package: qualifier, version };
  const { chosen, disabled, ambiguous } =
    kind === 'table'
      ? graph.source(packageName, qualifier ?? '', name)
      : graph[mention.isFunction ? 'function' : 'ref'](packageName, call);
  return chosen ?? disabled ?? ambiguous?.[0];
}

function varTarget(project: Project, document: Scope, mention: Mention): Target | undefined {
  const { name, qualifier, role } = mention;
  const identity = { kind: 'var', key: `var.${name}`, name } as const;
  const found = project.variable(name, qualifier ?? document.packageName);
  if (role !== 'definition') return { ...identity, isSet: found !== undefined, place: found?.place };
  // Below `vars`, a package's name opens a scope, and any other mapping is a value.
  const isScope = (key: string): boolean => project.configuration.package(key) !== undefined;
  if (qualifier === undefined ? isScope(name) && found?.value instanceof Dict : !isScope(qualifier))
    return undefined;
  return { ...identity, isSet: true, place: found?.place };
}

function macroOf(project: Project, { packageName, file }: Scope, mention: Mention): IndexedMacro | undefined {
  const { kind, role, name, qualifier, span } = mention;
  const fullName = kind === 'test' ? `test_${name}` : name;
  if (role === 'definition') {
    const isThis = (macro: IndexedMacro): boolean =>
      macro.file === file && macro.nameSpan.start === span.start;
    const likely = project.findMacro(fullName, packageName);
    return likely && isThis(likely) ? likely : project.macros().find(isThis);
  }
  if (kind === 'materialization') return project.materialization(name);
  if (kind === 'dispatch') return project.dispatchCandidates(name, qualifier, packageName)[0];
  if (!maySeeTarget(mention)) return undefined;
  return project.findMacro(fullName, packageName, qualifier === 'context' ? undefined : qualifier);
}
