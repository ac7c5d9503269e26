import type { Node } from '../../project';
import { columnsNamed } from '../../sql';
import type { TableColumn } from '../../warehouse/tableColumns';
import type { Analysis } from '../analysis';
import { ColumnGraph } from './graph';
import type { ColumnMemos } from './memos';
import type { NodeColumns } from './types';

/** Puts the warehouse's own list of a node's columns and types over the one that is read from its SQL. */
export class DescribedGraph extends ColumnGraph {
  private readonly describer: Analysis['describer'];

  constructor(analysis: Analysis, memos: ColumnMemos, signal?: AbortSignal) {
    super(analysis, memos, signal);
    this.describer = analysis.describer;
  }

  override async columns(node: Node, path?: Set<string>): Promise<NodeColumns> {
    const inferred = await super.columns(node, path);
    const table = this.describer.knownTable(node);
    if (!table || table.isLastBuild) return inferred;
    // Readers compare results by identity.
    const last = merged.get(inferred);
    if (last?.table === table) return last.result;
    const result = merge(inferred, table.columns, table.caveat);
    merged.set(inferred, { table, result });
    return result;
  }
}

const merged = new WeakMap<NodeColumns, { table: object; result: NodeColumns }>();

function merge(inferred: NodeColumns, described: readonly TableColumn[], caveat?: string): NodeColumns {
  const unknowns = [
    { code: 'unreadable' as const, reason: inferred.reason ?? 'Only the warehouse lists it.' },
  ];
  const columns = described.map(({ name, type }) => ({
    ...(inferred.columns.find((column) => column.name === name) ??
      columnsNamed(inferred.columns, name)[0] ?? { name, unknowns }),
    type,
  }));
  if (!caveat) return { columns, complete: true };
  const others = inferred.columns.filter(({ name }) => columnsNamed(described, name).length === 0);
  return { ...inferred, columns: [...columns, ...others] };
}
