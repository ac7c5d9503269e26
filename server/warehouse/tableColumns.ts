import type { AdapterRecord } from '../adapters';
import { pathOf } from '../project';
import type { Node } from '../project/types';
import type { Answer, Question } from './cache';
import type { QueryResult } from './types';

export interface TableColumn {
  name: string;
  /** As the warehouse spells it. */
  type: string;
}

/** Asks for the columns of a node's table. Undefined for a node that has no table. */
export function columnsQuestion(adapter: AdapterRecord, node: Node): Question | undefined {
  if (node.relationName === null) return undefined;
  const sql = adapter.columnsQuery?.(node.relationName);
  if (sql) return { sql };
  const relation = {
    ...pathOf(adapter, node),
    quote_policy: { ...adapter.quoting, ...node.sourceProperties?.quoting },
  };
  return { call: { name: 'get_columns_in_relation', args: [{ $relation: relation }] } };
}

/** Reads the answer to a `columnsQuestion`. Empty for a table that is not there. */
export function columnsIn({ value }: Answer): TableColumn[] {
  if (Array.isArray(value))
    return (value as unknown as { $column: AdapterColumn }[]).map(({ $column }) => ({
      name: $column.fields.column,
      type: typeOf($column),
    }));
  const rows = (value as QueryResult | undefined)?.rows ?? [];
  return rows.map(([name, type]) => ({ name: String(name), type: String(type) }));
}

interface AdapterColumn {
  fields: { column: string; dtype: string; char_size?: number | null };
  answers: { data_type: string };
}

/** dbt's base class calls every kind of text `character varying`, and makes up a length for it. */
function typeOf({
  fields: { dtype, char_size: size = null },
  answers: { data_type: type },
}: AdapterColumn): string {
  if (!type.startsWith('character varying')) return type;
  return size === null ? dtype : `${dtype}(${size})`;
}
