import type { Kwargs, Tuple, Value } from '../../../jinja';
import { type Node, pathOf } from '../../../project';
import { STAND_IN_TYPE } from '../../../sql/types';
import type { Context } from '../context';
import type { CompileOptions, KnownTable } from '../../types';
import { Column } from './column';
import { Database } from './database';
import type { Link } from './link';
import { relationOf } from './nodeRelation';
import { PARTS, type Path, Relation } from './relation';

export interface Assumptions extends Pick<CompileOptions, 'assumeExists' | 'knownTables' | 'rewriteQuery'> {
  /** Called when the template looks at the type of a column that has only the stand-in. */
  onStandInType(): void;
}

/** Answers without asking, about the node's own table and about tables whose columns are known. */
export class AssumingDatabase extends Database {
  constructor(
    context: Context,
    link: Link,
    private readonly assumptions: Assumptions,
  ) {
    super(context, link);
  }

  override getRelation(wanted: Path, options?: Kwargs): Relation | null {
    const { adapter } = this.context;
    const { assumeExists } = this.assumptions;
    const own = this.context.node as Node;
    if (assumeExists !== undefined && this.isAt(own, wanted))
      return assumeExists ? relationOf(adapter, own).with({ type: 'table' }) : null;
    const known = this.knownAt(wanted)?.node;
    if (!known) return super.getRelation(wanted, options);
    return relationOf(adapter, known).with({
      type: known.config.get('materialized') === 'view' ? 'view' : 'table',
    });
  }

  override getColumns(relation: Value): Value[] {
    const known = relation instanceof Relation ? this.knownAt(relation.fields.path) : undefined;
    return known?.columns.map((column) => this.columnOf(column)) ?? super.getColumns(relation);
  }

  protected override send(sql: string, fetch: boolean): Tuple {
    return super.send(this.assumptions.rewriteQuery?.(sql) ?? sql, fetch);
  }

  private knownAt(path: Path): KnownTable | undefined {
    return this.assumptions.knownTables?.find(({ node }) => this.isAt(node, path));
  }

  private isAt(node: Node, path: Path): boolean {
    const own = pathOf(this.context.adapter, node);
    return PARTS.every((part) => path[part] === own[part]);
  }

  private columnOf({ name, type }: KnownTable['columns'][number]): Column {
    const { adapter } = this.context;
    if (type === undefined)
      return new UntypedColumn(adapter, { name, dtype: STAND_IN_TYPE }, this.assumptions.onStandInType);
    return Column.ofType(adapter, name, type);
  }
}

class UntypedColumn extends Column {
  constructor(
    adapter: Column['adapter'],
    fields: Column['fields'],
    private readonly onTypeRead: () => void,
  ) {
    super(adapter, fields);
  }

  override getAttr(name: string): Value | undefined {
    if (!['name', 'column', 'quoted'].includes(name)) this.onTypeRead();
    return super.getAttr(name);
  }
}
