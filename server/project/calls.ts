import { repr, str } from '../jinja';
import type { RefTarget } from './graph';
import type { Project } from './project';
import type { Node, Place } from './types';

/** The shortest `ref()` or `source()` that resolves to `node` from a package, by default the root project. */
export function callOf(project: Project, node: Node, packageName = project.name()): string {
  const { name, version = null } = node;
  if (node.sourceName !== undefined) return `source(${jinjaString(node.sourceName)}, ${jinjaString(name)})`;
  const resolves = (ref: Omit<RefTarget, 'name'>): boolean =>
    project.resolveRef({ packageName }, { name, ...ref })?.id === node.id;
  if (resolves({})) return `ref(${jinjaString(name)})`;
  const needsVersion = version !== null && !resolves({ package: node.packageName });
  const needsPackage = !needsVersion || !resolves({ version: str(version) });
  const names = (needsPackage ? [node.packageName, name] : [name]).map(jinjaString);
  return `ref(${names.join(', ')}${needsVersion ? `, v=${repr(version)}` : ''})`;
}

/** Each `ref()` and `source()` that parsing the node met, with the node that it resolves to. */
export function resolvedCalls(project: Project, node: Node): { place: Place; parent: Node | undefined }[] {
  return [
    ...node.refs.map((ref) => ({ place: ref.place, parent: project.resolveRef(node, ref) })),
    ...node.sources.map(({ place, source, table }) => ({
      place,
      parent: project.resolveSource(node, source, table),
    })),
  ];
}

function jinjaString(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
