import { isAbsolute } from 'node:path';
import { unique, type IndexedMacro, type Project } from '../../project';
import { walk, type Syntax } from '../../jinja';
import { spellingsOf, type Occurrence } from '../../analysis/symbols';
import { argumentOf, calleeOf, stringOf } from '../../analysis/symbols/calls';

/** What a call of a macro runs on this target: the macro itself, unless it dispatches its own name. */
export function implementationOf(project: Project, macro: IndexedMacro, fromPackage: string): IndexedMacro {
  return dispatchedBy(project, macro, fromPackage)[0] ?? macro;
}

/** Lists the implementation that runs, then those that it overrides, then those for other adapters. */
export function implementationsOf(
  project: Project,
  macro: IndexedMacro,
  fromPackage: string,
  occurrence?: Occurrence,
): IndexedMacro[] {
  const [name = '', short] = spellingsOf(macro);
  const all = project.macros();
  if (macro.kind === 'materialization') {
    const others = all.filter((each) => each.kind === 'materialization' && spellingsOf(each)[0] === name);
    return unique([project.materialization(name) ?? macro, ...others]);
  }
  const isImplementation = short !== undefined && name.endsWith(`__${short}`);
  const namespace =
    occurrence?.kind === 'dispatch'
      ? occurrence.qualifier
      : macro.owner.kind === 'builtin'
        ? 'dbt'
        : macro.packageName;
  const candidates = isImplementation
    ? project.dispatchCandidates(short, namespace, fromPackage)
    : dispatchedBy(project, macro, fromPackage);
  if (candidates.length === 0 && !isImplementation)
    return unique([macro, ...all.filter((each) => each.name === name)]);
  const packages = new Set([
    project.name(),
    macro.packageName,
    ...candidates.map(({ packageName }) => packageName),
  ]);
  const others = all.filter(
    (each) =>
      packages.has(each.packageName) &&
      spellingsOf(each)[1] === (isImplementation ? short : name) &&
      each.name.includes('__'),
  );
  return unique([...candidates, ...others]);
}

/** The implementations that an `adapter.dispatch` call considers, starting with the one that runs. */
export function candidatesOf(
  project: Project,
  call: Syntax.FunCall,
  fromPackage: string,
): readonly IndexedMacro[] {
  const name = stringOf(argumentOf(call, 0, 'macro_name')) ?? '';
  return project.dispatchCandidates(name, stringOf(argumentOf(call, 1, 'macro_namespace')), fromPackage);
}

/** False for a macro that another overrides on this target. */
export function isActive(project: Project, macro: IndexedMacro): boolean {
  return implementationsOf(project, macro, project.name())[0] === macro;
}

/** False for the fallback macros that are used when no dbt is installed. */
export function hasFile(macro: IndexedMacro): boolean {
  return isAbsolute(macro.file);
}

function dispatchedBy(project: Project, macro: IndexedMacro, fromPackage: string): readonly IndexedMacro[] {
  let candidates: readonly IndexedMacro[] | undefined;
  if (!macro.template.source.slice(macro.span.start, macro.span.end).includes('dispatch')) return [];
  walk(macro.template.tree, (node) => {
    if (node.typename !== 'FunCall' || calleeOf(node) !== 'adapter.dispatch') return;
    if (stringOf(argumentOf(node, 0, 'macro_name')) !== macro.name) return;
    candidates ??= candidatesOf(project, node, fromPackage);
  });
  return candidates ?? [];
}
