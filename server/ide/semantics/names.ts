/** What the names of a template mean, as far as that can be told without rendering it. */
import { FILTERS as ALL_FILTERS, str, TESTS, walk, type Syntax } from '../../jinja';
import { GLOBALS as JINJA_GLOBALS } from '../../jinja/library/globals';
import { baseMemberNames, unique, type Node } from '../../project';
import { candidatesOf } from '../adapter/dispatch';
import type { PythonClass, PythonMember } from '../adapter/pythonOutline';
import { pythonOf } from '../adapter/source';
import { calleeOf } from '../../analysis/symbols/calls';
import { isVisible, localAt, type Local } from '../../analysis/symbols/locals';
import { entitiesOf, macroEntity, parametersOf, pythonEntity, type Entity } from './entity';
import { FILTERS, GLOBALS, MEMBERS } from './builtinDocs';
import { nodeAround, type Site } from './site';

/** Resolves a variable, an attribute, a filter or a test. */
export function entityOf(site: Site, node: Syntax.Node): Entity | undefined {
  const { project, document, fragment } = site;
  if (node.typename === 'Filter') return filters().find(({ name }) => name === node.name);
  if (node.typename === 'Attribute') {
    const inPackage = packageNamed(site, node.target);
    const macro = inPackage && project.findMacro(node.name, document.packageName, inPackage);
    if (inPackage) return macro ? macroEntity(macro) : undefined;
    return membersOf(site, node.target).find(({ name }) => name === node.name);
  }
  if (node.typename === 'FunCall' && calleeOf(node) === 'adapter.dispatch') {
    const [macro] = candidatesOf(project, node, document.packageName);
    return macro && macroEntity(macro);
  }
  if (node.typename !== 'Symbol') return undefined;
  const local = localAt(fragment.locals, node.value, node.start);
  if (local) return localEntity(local);
  const macro = seesMacros(site) ? project.findMacro(node.value, document.packageName) : undefined;
  if (macro) return macroEntity(macro);
  return [...innerMacros(site), ...builtins(site), ...packages(site)].find(({ name }) => name === node.value);
}

/** Every name that can be used at a place, the nearest first. */
export function namesAt(site: Site): Entity[] {
  const { project, document, fragment, offset } = site;
  const locals = fragment.locals.filter((local) => isVisible(local, offset)).toReversed();
  const own = seesMacros(site) ? project.macros() : [];
  const macros = own
    .filter(
      ({ owner, kind }) =>
        kind === 'macro' && (owner.kind !== 'installed' || owner.name === document.packageName),
    )
    .sort(
      (a, b) =>
        Number(b.packageName === document.packageName) - Number(a.packageName === document.packageName),
    );
  const all = [
    ...locals.map(localEntity),
    ...builtins(site),
    ...packages(site),
    ...macros.map(macroEntity),
    ...innerMacros(site),
  ];
  const seen = new Set<string>();
  return all.filter(({ name }) => !seen.has(name) && seen.add(name));
}

export function membersOf(site: Site, owner: Syntax.Expression): Entity[] {
  const { project } = site;
  const inPackage = packageNamed(site, owner);
  if (inPackage) {
    const macros = project
      .macros()
      .filter((macro) => (macro.owner.kind === 'builtin' ? 'dbt' : macro.packageName) === inPackage);
    return macros.filter(({ kind }) => kind === 'macro').map(macroEntity);
  }
  const python = pythonOf(project);
  const type = typeOf(site, owner, 0);
  if (type === undefined) return [];
  if (typeof type !== 'string') return python.members(type).map((member) => pythonEntity(member, type));
  if (type === 'builtins') return builtins(site);
  if (type === 'target') {
    return project.configuration.target
      .entries()
      .map(([key, value]) => ({ name: str(key), kind: 'property', value }));
  }
  const written = entitiesOf(MEMBERS[type] ?? {}, 'method', 'property');
  if (type === 'adapter') return merged(written, python.adapterMembers(), python.adapterClass());
  if (type === 'config') {
    const config = python.contextClass('RuntimeConfigObject');
    return merged(written, python.members(config), config);
  }
  if (type !== 'relation') return written;
  const relation = python.adapterField('Relation');
  const isThis = owner.typename === 'Symbol' && owner.value === 'this';
  const node = isThis ? nodeAround(project, site.document, site.fragment.toFile(owner).start) : undefined;
  return merged(written, python.members(relation), relation).map((member) => ({
    ...member,
    value: node && partOf(node, member.name),
  }));
}

export function filters(): Entity[] {
  const known = entitiesOf(FILTERS, 'filter');
  return [...ALL_FILTERS.keys()].map(
    (name) => known.find((each) => each.name === name) ?? { name, kind: 'filter' },
  );
}

export function tests(): Entity[] {
  return [...TESTS.keys()].filter((name) => /^\w/.test(name)).map((name) => ({ name, kind: 'test' }));
}

/** The method of dbt's context that gives a built-in name such as `ref`. */
export function contextMember({ project }: Site, name: string): PythonMember | undefined {
  const python = pythonOf(project);
  return python.definitions(python.contextClass('ModelContext'), name)[0];
}

/** A key of `MEMBERS`, `target`, `builtins`, or a class of the installed Python. */
type Type = string | PythonClass;

const MAX_ASSIGNMENTS_FOLLOWED = 8;
const BUILTINS = entitiesOf(GLOBALS, 'function', 'variable');
const IN_YAML = new Set(['var', 'target', 'project_name', ...baseMemberNames(), ...JINJA_GLOBALS.keys()]);

export function seesMacros({ fragment: { role } }: Site): boolean {
  return role === 'code' || role === 'hook' || role === 'text';
}

function builtins(site: Site): Entity[] {
  const { role } = site.fragment;
  if (role === 'docs') return [];
  const hasFunctions = site.project.configuration.isAtLeast('1.11');
  return BUILTINS.filter(({ name }) => {
    if (name === 'doc') return role === 'description';
    return role === 'setting' || role === 'description'
      ? IN_YAML.has(name)
      : hasFunctions || name !== 'function';
  });
}

function packages(site: Site): Entity[] {
  const names = site.project.packages().map(({ kind, name }) => (kind === 'builtin' ? 'dbt' : name));
  return seesMacros(site) ? unique(names).map((name) => ({ name, kind: 'package' })) : [];
}

function packageNamed(site: Site, node: Syntax.Node): string | undefined {
  return node.typename === 'Symbol' && entityOf(site, node)?.kind === 'package' ? node.value : undefined;
}

/**
 * The macros defined in this file, which covers those inside a model and those that a syntax error hides from
 * the index.
 */
export function innerMacros({ document }: Site): Entity[] {
  return document.fragments.flatMap(({ tree, source }) => {
    const found: Entity[] = [];
    walk(tree, (node) => {
      if (node.typename === 'Macro' && node.tag === 'macro' && node.name.value)
        found.push({ name: node.name.value, kind: 'macro', parameters: parametersOf(source, node) });
      return ['Root', 'Macro', 'NodeList'].includes(node.typename);
    });
    return found;
  });
}

function localEntity(local: Local): Entity {
  return { name: local.name, kind: 'local', local };
}

function typeOf(site: Site, node: Syntax.Expression, depth: number): Type | undefined {
  const python = pythonOf(site.project);
  const classOf = (member: PythonMember | undefined): Type | undefined => {
    const result = member && python.resultClass(member);
    return result && result === python.adapterField('Relation') ? 'relation' : result;
  };
  if (node.typename === 'FunCall') {
    const callee = calleeOf(node) ?? '';
    if (['ref', 'source', 'adapter.get_relation', 'api.Relation.create'].includes(callee)) return 'relation';
    const method = node.name.typename === 'Attribute' ? node.name : undefined;
    const copies =
      method &&
      ['include', 'quote', 'incorporate', 'replace_path', 'without_identifier'].includes(method.name);
    if (copies && typeOf(site, method.target, depth) === 'relation') return 'relation';
    return classOf(method && entityOf(site, method)?.python?.member);
  }
  if (node.typename === 'Attribute') {
    if (node.name === 'Relation') return 'relation';
    return node.name === 'Column'
      ? python.adapterField('Column')
      : classOf(entityOf(site, node)?.python?.member);
  }
  if (node.typename !== 'Symbol') return undefined;
  const local = localAt(site.fragment.locals, node.value, node.start);
  if (local && !local.isImplicit)
    return depth < MAX_ASSIGNMENTS_FOLLOWED ? typeOfLocal(site, local, depth + 1) : undefined;
  if (node.value === 'this') return 'relation';
  if (node.value === 'loop') return local && 'loop';
  return ['target', 'builtins'].includes(node.value) ||
    (node.value !== 'relation' && Object.hasOwn(MEMBERS, node.value))
    ? node.value
    : undefined;
}

/** Infers a local's type from its value, or from its name: dbt's macros call their relations `…relation`. */
function typeOfLocal(site: Site, { name, value, binder }: Local, depth: number): Type | undefined {
  if (binder.typename === 'For') {
    const { arr } = binder;
    const list = arr.typename === 'Symbol' ? localAt(site.fragment.locals, arr.value, arr.start)?.value : arr;
    if (
      list?.typename === 'FunCall' &&
      /\bget_(?:columns_in_relation|missing_columns)$/.test(calleeOf(list) ?? '')
    )
      return pythonOf(site.project).adapterField('Column');
  }
  return (value && typeOf(site, value, depth)) ?? (name.endsWith('relation') ? 'relation' : undefined);
}

/** Lists the installed Python's members, with our own documentation and order where we have them. */
function merged(written: Entity[], members: PythonMember[], of: PythonClass | undefined): Entity[] {
  if (!of) return written;
  const rank = (name: string): number => written.findIndex((each) => each.name === name) >>> 0;
  return members
    .map((member) => pythonEntity(member, of))
    .map((entity) => ({ ...entity, summary: written[rank(entity.name)]?.summary ?? entity.summary }))
    .sort((a, b) => rank(a.name) - rank(b.name));
}

function partOf(node: Node, name: string): string | null | undefined {
  if (name === 'database' || name === 'schema') return node[name];
  return name === 'identifier' || name === 'name' || name === 'table' ? node.alias : undefined;
}
