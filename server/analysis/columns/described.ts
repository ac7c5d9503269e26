import { abortable } from '../../base/pacer';
import type { Node } from '../../project';
import { Code, type Column, columnsNamed, contains, type Cte, findCtes } from '../../sql';
import { WarehouseError } from '../../warehouse';
import type { TableColumn } from '../../warehouse/tableColumns';
import type { Analysis } from '../analysis';
import { ColumnGraph } from './graph';
import type { ColumnMemos } from './memos';
import type { NodeLineage } from './resolve';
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

  /** The warehouse's type for a column that a CTE selects. It is given up if the answer is slow to come. */
  async typeInCte({ node, compiled }: NodeLineage, { name, item }: Column): Promise<string | undefined> {
    if (!item || compiled?.sql === undefined) return undefined;
    const code = new Code(compiled.sql, this.dialect);
    const cte = findCtes(code).findLast(({ range }) => contains(range, item.start));
    if (!cte || !isInOutermostSelect(code, cte, item.start)) return undefined;
    const asked = this.describer.cteColumns(node, cte.name);
    const columns = await abortable(asked, AbortSignal.timeout(LONGEST_WAIT_MS)).catch((error: unknown) => {
      if (error instanceof WarehouseError || error instanceof DOMException) return undefined;
      throw error;
    });
    return columns && columnsNamed(columns, name)[0]?.type;
  }
}

const LONGEST_WAIT_MS = 1000;

/** A subquery's column may share its name with one of the CTE's, and have another type. */
function isInOutermostSelect(code: Code, cte: Cte, offset: number): boolean {
  const [first, wanted] = [code.indexAt(cte.nameRange.end), code.indexAt(offset)];
  const open = code.tokens
    .slice(first, wanted)
    .filter((_, index) => (code.closerOf(first + index) ?? -1) >= wanted);
  return open.length === 1;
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
