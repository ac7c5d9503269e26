import { repr } from '../jinja';
import type { Project } from './project';
import type { Node } from './types';

/** The shortest `ref()` or `source()` that means this node in the project. */
export function callOf(project: Project, node: Node): string {
  const name = jinjaString(node.name);
  if (node.sourceName !== undefined) return `source(${jinjaString(node.sourceName)}, ${name})`;
  const meant = project.resolveRef({ packageName: project.name() }, { name: node.name });
  const parts = [name];
  if (meant?.packageName !== node.packageName) parts.unshift(jinjaString(node.packageName));
  if (meant?.id !== node.id && (node.version ?? null) !== null) parts.push(`v=${repr(node.version ?? null)}`);
  return `ref(${parts.join(', ')})`;
}

function jinjaString(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
