import { str } from '../../jinja';
import { displayName, isTest, type Node, type Project, type Span, textAt, toJson } from '../../project';
import type { ColumnDocs, NodeDocs, NodeHeading, NodeTest, Relation, Relative } from '../../protocol/sidebar';
import { documentedColumn, testsWrittenFor, whyReadOnly } from '../authoring/entries';
import { declarationOf } from '../../project/spans';
import { spanOf } from '../../analysis/columns/positions';
import { hasColumns } from '../../checks/columns/problems';
import { unquoted } from '../../analysis/columns/tables';
import type { Analysis } from '../../analysis';
import { testLabel } from '../../project/testsByNode';

export { nodeAt } from './active';

/** The columns that the SQL makes, then those that only the YAML has. It does not wait for the index. */
export async function docsOf(analysis: Analysis, node: Node): Promise<NodeDocs> {
  const { project } = analysis;
  const made = hasColumns(node) ? await analysis.columns.of(node) : { columns: [], complete: true };
  const madeNames = new Set(made.columns.map(({ name }) => name.toLowerCase()));
  const documented = new Map(project.columns(node).map((column) => [unquoted(column.name), column]));
  const describe = (name: string, type: string | undefined, isMissing: boolean): ColumnDocs => ({
    name,
    type,
    isMissing,
    description: project.redact(documented.get(unquoted(name))?.description ?? ''),
    tests: testsWrittenFor(project, node, name).map(testLabel),
  });
  const others = [...documented].filter(([key]) => !madeNames.has(key));
  return {
    ...headingOf(project, node),
    isEditable: whyReadOnly(project, node) === undefined,
    doubt: made.complete ? undefined : project.redact(made.reason ?? ''),
    columns: [
      ...made.columns.map(({ name, type }) => describe(name, type, false)),
      ...others.map(([key, { name, dataType }]) =>
        describe(name, dataType, made.complete && !madeNames.has(key.split('.')[0] ?? key)),
      ),
    ],
  };
}

/** A node's parents or children, except tests, which have their own view. Children need the index. */
export function relativesOn(project: Project, node: Node, side: Relation): Relative[] {
  const next = (from: Node): Node[] => project[side](from).filter((relative) => !isTest(relative));
  return next(node)
    .map((relative) => ({ ...headingOf(project, relative), hasMore: next(relative).length > 0 }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/**
 * A node's tests, with the singular tests that read it, but not other models' `relationships` tests. Needs
 * the index.
 */
export function testsOn(project: Project, node: Node): NodeTest[] {
  const kinds = ['generic', 'singular', 'unit'];
  return project
    .children(node)
    .filter((child) => isTest(child) && (!child.test || child.test.attachedTo === node.id))
    .map((child): NodeTest => ({
      nodeId: child.id,
      label: testLabel(child),
      kind: child.test ? 'generic' : child.resourceType === 'unit_test' ? 'unit' : 'singular',
      column: child.test?.columnName,
      summary: project.redact(argumentsOf(child)),
      isRemovable: child.test !== undefined && child.packageName === project.name(),
    }))
    .sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
}

export async function placeToOpen(analysis: Analysis, node: Node, column?: string): Promise<Span> {
  const { project } = analysis;
  if (column === undefined) return declarationOf(project, node);
  const documented = documentedColumn(node, column);
  if (documented) return project.locate(documented.place);
  const { query, compiled } = await analysis.columns.graph().lineage(node);
  const definition = query?.built.columns.find(({ name }) => name === column)?.definition;
  return (definition && compiled && spanOf(project, compiled, definition)) ?? declarationOf(project, node);
}

function headingOf(project: Project, node: Node): NodeHeading {
  const { id, resourceType, packageName, config } = node;
  return {
    nodeId: id,
    name: displayName(node),
    resourceType,
    variety: (resourceType === 'model' && textAt(config, 'materialized')) || resourceType.replace('_', ' '),
    description: project.redact(project.description(node)),
    packageName: packageName === project.name() ? undefined : packageName,
  };
}

function argumentsOf({ test }: Node): string {
  return (test?.kwargs.entries() ?? [])
    .filter(([key]) => key !== 'model' && key !== 'column_name')
    .map(([key, value]) => {
      const json = toJson(value);
      const parts = (Array.isArray(json) ? json : [json]).map((it) =>
        typeof it === 'string' ? it : JSON.stringify(it),
      );
      return `${str(key)}: ${parts.join(', ').replace(/\s+/g, ' ')}`;
    })
    .join('; ');
}
