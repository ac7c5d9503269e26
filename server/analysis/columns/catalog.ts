import type { Json, Node } from '../../project';
import { type Warehouse, WarehouseError } from '../../warehouse';

export interface CatalogColumn {
  name: string;
  type: string;
}

/** What the warehouse has said about its tables' columns. It asks only when told to. */
export class Catalog {
  private answers = new Map<string, Answer>();
  private unreachableUntil = 0;

  /** `connect` throws when the warehouse may not be asked. */
  constructor(private readonly connect: () => { warehouse: Warehouse; adapterType: string }) {}

  /** Undefined until asked, and for a table that is not there. */
  columnsOf(node: Node): readonly CatalogColumn[] | undefined {
    return this.answers.get(node.relationName ?? '')?.columns;
  }

  /** Says whether anything new was learnt. A warehouse that cannot be reached is no fault here. */
  async read(nodes: readonly Node[], signal?: AbortSignal): Promise<boolean> {
    const before = nodes.map((node) => this.columnsOf(node));
    const queue = nodes.filter((node) => node.relationName !== null);
    const work = async (): Promise<void> => {
      for (let node = queue.shift(); node && !signal?.aborted; node = queue.shift()) await this.ask(node);
    };
    await Promise.all(Array.from({ length: CONCURRENT_QUESTIONS }, work));
    return nodes.some((node, index) => this.columnsOf(node) !== before[index]);
  }

  forget(): void {
    this.answers = new Map();
    this.unreachableUntil = 0;
  }

  private ask(node: Node): Promise<void> | undefined {
    const key = node.relationName ?? '';
    const known = this.answers.get(key);
    if (Date.now() < this.unreachableUntil) return undefined;
    if (known && Date.now() - known.askedAt < FRESH_MS) return known.settled;
    // An answer that arrives after `forget` lands in an entry that nothing holds any more.
    const answer: Answer = { askedAt: Date.now(), columns: known?.columns };
    this.answers.set(key, answer);
    answer.settled = this.fetch(node).then(
      (columns) => {
        answer.columns = columns.length > 0 ? columns : undefined;
      },
      (error: unknown) => {
        answer.columns = undefined;
        if (error instanceof WarehouseError && error.kind === 'query') return;
        answer.askedAt = 0;
        this.unreachableUntil = Date.now() + RETRY_MS;
      },
    );
    return answer.settled;
  }

  private async fetch(node: Node): Promise<CatalogColumn[]> {
    const { warehouse, adapterType } = this.connect();
    if (adapterType === 'trino') {
      const { rows } = await warehouse.query(`show columns from ${node.relationName}`, { readOnly: true });
      return rows.map(([name, type]) => ({ name: String(name), type: String(type) }));
    }
    const relation = { database: node.database, schema: node.schema, identifier: node.alias, type: null };
    const answer = await warehouse.callAdapter({
      name: 'get_columns_in_relation',
      args: [{ $relation: relation }],
    });
    return Array.isArray(answer) ? answer.map(adapterColumn) : [];
  }
}

interface Answer {
  askedAt: number;
  columns?: readonly CatalogColumn[];
  settled?: Promise<void>;
}

const CONCURRENT_QUESTIONS = 4;
/** Sources change without a build of ours. */
const FRESH_MS = 10 * 60_000;
const RETRY_MS = 60_000;

function adapterColumn(json: Json): CatalogColumn {
  const { name, data_type: type } = (json as { $column: { name: string; data_type: string } }).$column;
  return { name, type };
}
