import { below, displayName, type Node, type Project, type Span, textAt } from '../../project';
import type { InheritableDescription } from '../../protocol/authoring';
import { copyChain } from '../../analysis/columns/service';
import type { Analysis } from '../../analysis';
import { documentedColumn, type Owner, ownerOf } from './entries';
import { asDescription, docsBlockOf, plainTextOf } from './literals';
import { type FileEdit, requireEditable, writeProperties } from './properties';

export interface Inheritance extends InheritableDescription {
  /** As the parent has it, so that a call of `doc()` stays one. */
  written: string;
}

/** A one-line box would flatten paragraphs and spoil Jinja, so those are edited where they are written. */
export function descriptionToEdit(
  project: Project,
  node: Node,
  column?: string,
): { text: string } | { span: Span } {
  requireEditable(project, node);
  const owner =
    column === undefined ? ownerOf(project, node, ['description']) : documentedColumn(node, column);
  const written = writtenDescription(owner);
  const call = docsBlockOf(written);
  const block = call && project.indexes.docs.find(call.name, node.packageName, call.packageName);
  if (block) return { span: block.span };
  const text = plainTextOf(written);
  if (!owner || (text !== undefined && !text.includes('\n'))) return { text: text ?? '' };
  return { span: project.locate(below(owner.place, 'description')) };
}

export function describe(project: Project, node: Node, column: string | undefined, text: string): FileEdit {
  return writeProperties(project, node, [{ column, description: asDescription(text.trim()) }]);
}

/** For each column with no description, that of the nearest column which it is an unchanged copy of. */
export async function inheritances(
  analysis: Analysis,
  node: Node,
  signal?: AbortSignal,
): Promise<Inheritance[]> {
  const { project } = analysis;
  requireEditable(project, node);
  await analysis.columns.readCatalog([node], signal);
  const graph = analysis.columns.graph(signal);
  const found: Inheritance[] = [];
  for (const { name } of (await graph.lineage(node)).columns) {
    if (writtenDescription(documentedColumn(node, name))) continue;
    for (const link of await copyChain(graph, { node: node.id, column: name })) {
      const origin = project.node(link.node);
      const owner = origin && documentedColumn(origin, link.column);
      const written = writtenDescription(owner);
      if (!origin || !owner || !written) continue;
      const description = project.redact(
        project.indexes.docs.render(written, origin.packageName, owner.place).text,
      );
      found.push({ column: name, from: `${displayName(origin)}.${link.column}`, description, written });
      break;
    }
  }
  return found;
}

export async function inherit(
  analysis: Analysis,
  node: Node,
  columns: readonly string[],
  signal?: AbortSignal,
): Promise<FileEdit | undefined> {
  const chosen = (await inheritances(analysis, node, signal)).filter(({ column }) =>
    columns.includes(column),
  );
  const additions = chosen.map(({ column, written }) => ({ column, description: written }));
  return chosen.length > 0 ? writeProperties(analysis.project, node, additions) : undefined;
}

function writtenDescription(owner: Owner | undefined): string {
  return (owner && textAt(owner.values, 'description'))?.trim() ?? '';
}
