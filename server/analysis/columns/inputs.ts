import type { Compiled, CompileOptions, KnownTable } from '../../compile';
import { type DocumentedColumn, isEphemeral, type Node, type Project } from '../../project';
import type { SqlDialect } from '../../sql';
import type { TableColumn } from '../../warehouse/tableColumns';
import type { Analysis } from '../analysis';
import { type SeedColumn, seedColumns } from './seeds';
import { unquoted } from './tables';

/** What a node's columns are worked out from, apart from its parents' columns. */
export interface NodeInputs {
  node: Node;
  dialect: SqlDialect;
  /** By their names, unquoted and in lower case. */
  documented: ReadonlyMap<string, DocumentedColumn>;
  seed?: readonly SeedColumn[];
  catalog?: readonly TableColumn[];
  /** Without the CTEs of ephemeral parents, which are read as tables. */
  compiled?: Compiled;
  withoutEphemerals?: true;
}

/** With `knownTables`, a template that asks for those tables' columns is told them without the warehouse. */
export function readInputs(analysis: Analysis, node: Node, knownTables?: readonly KnownTable[]): NodeInputs {
  const { project, compiler } = analysis;
  const dialect = dialectOfProject(project);
  // Options that are undefined let the compiler share its result with the preview.
  const withoutEphemerals = parentsOf(project, node).some(isEphemeral) || undefined;
  const options = { ...analysis.compileOptions(node), ...toldOf(knownTables), withoutEphemerals };
  const isSeed = node.resourceType === 'seed';
  return {
    node,
    dialect,
    withoutEphemerals,
    documented: new Map(project.columns(node).map((column) => [unquoted(column.name), column])),
    seed: isSeed ? seedColumns(node, project.files.read(node.file) ?? '', dialect) : undefined,
    catalog: analysis.columns.catalog.columnsOf(node),
    compiled: isQueryNode(node) && node.language === 'sql' ? compiler.compile(node, options) : undefined,
  };
}

/** With no columns left, `star()` gives other SQL to `dbt compile` than to a build, and it is the build that counts. */
export function toldOf(knownTables: readonly KnownTable[] | undefined): CompileOptions {
  return knownTables ? { knownTables, which: 'build' } : {};
}

export function parentsOf(project: Project, node: Node): Node[] {
  return isQueryNode(node) ? project.parents(node) : [];
}

/** A model, snapshot, analysis or singular test. */
export function isQueryNode(node: Node): boolean {
  return (
    ['model', 'snapshot', 'analysis'].includes(node.resourceType) ||
    (node.resourceType === 'test' && !node.test)
  );
}

export function dialectOfProject(project: Project): SqlDialect {
  return project.configuration.adapter.dialect;
}
