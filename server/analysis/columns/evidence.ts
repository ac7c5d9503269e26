import { isDeepStrictEqual } from 'node:util';
import type { Compiled, KnownTable } from '../../compile';
import { type DocumentedColumn, isEphemeral, Memo, type Node } from '../../project';
import type { Analysis } from '../analysis';
import type { Summary } from './facts';
import { dialectOfProject } from './graph';
import { type SeedColumn, seedColumns } from './seeds';

export interface Declared {
  documented: readonly DocumentedColumn[];
  seed?: readonly SeedColumn[];
}

/** Reads what a node's columns are worked out from. What has not changed comes back as the same object. */
export class EvidenceReader {
  private readonly declarations = new WeakMap<Node, Memo<Declared>>();
  private readonly informed = new WeakMap<Node, { key: unknown[]; compiled: Memo<Compiled> }>();

  constructor(private readonly analysis: Analysis) {}

  declared(node: Node): Declared {
    const { project } = this.analysis;
    const read = (): Declared => ({
      documented: project.columns(node),
      seed:
        node.resourceType === 'seed'
          ? seedColumns(node, project.files.read(node.file) ?? '', dialectOfProject(project))
          : undefined,
    });
    const memo = this.declarations.get(node) ?? new Memo(read, isDeepStrictEqual);
    this.declarations.set(node, memo);
    return memo.get();
  }

  /**
   * A template that asks for a parent's columns, as `star()` and `union_relations()` do, is told those
   * that the parent will have once it is built. So it needs no warehouse, and follows unsaved edits.
   */
  compiled(node: Node, knownTables: readonly KnownTable[]): Compiled {
    const { compiler } = this.analysis;
    const options = this.analysis.compileOptions(node);
    const plain = compiler.compile(node, options);
    if (!plain.asksWarehouse || knownTables.length === 0) return plain;
    const key = [plain, ...knownTables.flatMap((table) => [table.node, table.columns])];
    let entry = this.informed.get(node);
    if (entry?.key.length !== key.length || entry.key.some((part, index) => part !== key[index])) {
      entry = { key, compiled: new Memo(() => compiler.compile(node, { ...options, knownTables })) };
      this.informed.set(node, entry);
    }
    return entry.compiled.get();
  }
}

/** An ephemeral parent is compiled into its child, and asks about its own parents there. */
export function knownTablesAmong(parents: readonly Summary[]): KnownTable[] {
  const tables = parents.flatMap(({ node, table, knownTables }) => {
    if (isEphemeral(node)) return knownTables;
    return table.complete ? [{ node, columns: table.columns }] : [];
  });
  return [...new Map(tables.map((table) => [table.node, table])).values()];
}
