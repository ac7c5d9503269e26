import { ExpressionReader, isQuery } from './expressions';
import type { Tree, TreeOf } from './library';
import { NameReader, notUnderstood, type ReadContext, splitDotted } from './names';
import type { Expression, FromItem, Join, Name, Query, Select, SetOperation } from './syntax';

/** Turns the parser's tree into ours, so that its quirks end here. */
export class QueryReader {
  readonly names: NameReader;
  private readonly expressions: ExpressionReader;

  constructor(private readonly context: ReadContext) {
    this.names = new NameReader(context);
    this.expressions = new ExpressionReader(context, this.names, (tree) => this.query(tree));
  }

  query(tree: Tree): Query {
    if ('select' in tree) return this.around(tree.select, this.select(tree.select));
    if ('union' in tree) return this.setOperation('union', tree.union);
    if ('intersect' in tree) return this.setOperation('intersect', tree.intersect);
    if ('except' in tree) return this.setOperation('except', tree.except);
    if ('paren' in tree) return this.query(tree.paren.this);
    if ('annotated' in tree) return this.query(tree.annotated.this);
    if ('subquery' in tree) {
      return this.around(tree.subquery, { kind: 'nested', query: this.query(tree.subquery.this) });
    }
    if ('values' in tree) {
      const rows = tree.values.expressions.map((row) => this.expressions.within(row.expressions));
      return this.around({}, { kind: 'values', rows, columns: this.names.all(tree.values.column_aliases) });
    }
    return this.around({}, notUnderstood(tree));
  }

  private around(clauses: Clauses, body: Query['body']): Query {
    const all = clauses.with?.ctes ?? [];
    const isScalar = (cte: (typeof all)[number]): boolean =>
      Boolean(this.context.dialect.globalAliases) && !cte.alias_first;
    const scalars = all
      .filter(isScalar)
      .map((cte) => ({ ...this.expressions.item(cte.this), alias: this.names.name(cte.alias) }));
    const ctes = all
      .filter((cte) => !isScalar(cte))
      .map((cte) => ({
        name: this.names.name(cte.alias),
        columns: this.names.all(cte.columns),
        query: this.query(cte.this),
      }));
    const limited = Boolean(
      clauses.limit ?? clauses.offset ?? clauses.fetch ?? clauses.top ?? clauses.distinct_on,
    );
    const orderBy = this.expressions.within(clauses.order_by?.expressions.map((ordered) => ordered.this));
    return {
      ctes,
      scalars: scalars.length > 0 ? scalars : undefined,
      recursive: clauses.with?.recursive ?? false,
      body,
      orderBy,
      limited,
    };
  }

  private setOperation(kind: SetOperation['kind'], tree: TreeOf<'union'>): Query {
    const [left, right] = [this.query(tree.left), this.query(tree.right)];
    const body = { kind, left, right, distinct: !tree.all, byName: nameMatching(tree) };
    return this.around(tree, body);
  }

  private select(tree: TreeOf<'select'>): Select {
    const within = (value: unknown): Expression[] => this.expressions.within(value);
    const views = tree.lateral_views.map((view) => {
      const item = { ...this.fromItem(view.this), ...this.aliased(view.table_alias, view.column_aliases) };
      return crossJoin(item.kind === 'function' ? { ...item, listsAllColumns: true } : item);
    });
    const first = (tree.from?.expressions ?? []).map((item) => crossJoin(this.fromItem(item)));
    const windows = (tree.windows ?? []).map(
      ({ name, spec }) => [name.name.toLowerCase(), this.expressions.window(spec)] as const,
    );
    return {
      kind: 'select',
      items: tree.expressions.map((item) => this.expressions.item(item)),
      from: [...first, ...tree.joins.map((join) => this.join(join)), ...views],
      where: within([tree.prewhere, tree.where_clause, tree.connect]),
      groupBy: tree.group_by?.all && tree.group_by.expressions.length === 0 ? 'all' : within(tree.group_by),
      having: within([tree.having?.this, tree.qualify?.this]),
      distinct: tree.distinct && !tree.distinct_on,
      distinctOn: within(tree.distinct_on),
      windows,
      shape: tree.kind === 'STRUCT' ? 'struct' : tree.kind === 'VALUE' ? 'value' : undefined,
    };
  }

  private join(tree: TreeOf<'join'>): Join {
    if (tree.kind.endsWith('Array')) {
      const arrays = 'tuple' in tree.this ? tree.this.tuple.expressions : [tree.this];
      return crossJoin({
        kind: 'arrayJoin',
        arrays: arrays.map((each) => this.expressions.item(each)),
        columns: [],
      });
    }
    const item = this.fromItem(tree.this);
    const isLateral = /Apply|Lateral/.test(tree.kind);
    const side = SIDES.find(([pattern]) => pattern.test(tree.kind))?.[1] ?? 'inner';
    const plain = item.kind === 'query' && isLateral ? { ...item, lateral: true } : item;
    return {
      item: tree.pivots?.length ? { kind: 'unreadable', reason: PIVOTED_JOIN, columns: [] } : plain,
      side,
      on: this.expressions.within([tree.on, tree.match_condition]),
      using: tree.kind.startsWith('Natural') ? 'natural' : this.names.all(tree.using),
    };
  }

  private fromItem(tree: Tree): FromItem {
    if ('table' in tree) return this.table(tree.table);
    if ('paren' in tree) return this.fromItem(tree.paren.this);
    if ('alias' in tree) {
      const { this: inner, alias, column_aliases: columns } = tree.alias;
      return { ...this.fromItem(inner), ...this.aliased(alias, columns) };
    }
    if ('subquery' in tree) {
      const { this: inner, alias, column_aliases: columns, lateral } = tree.subquery;
      if (!isQuery(inner)) return { ...this.fromItem(inner), ...(alias && this.aliased(alias, columns)) };
      const own = 'values' in inner && !alias ? inner.values : tree.subquery;
      const aliased = this.aliased(own.alias, own.column_aliases);
      return { kind: 'query', query: this.query(tree), lateral, ...aliased };
    }
    if (isQuery(tree)) {
      const names =
        'values' in tree ? this.aliased(tree.values.alias, tree.values.column_aliases) : { columns: [] };
      return { kind: 'query', query: this.query(tree), lateral: false, ...names };
    }
    if ('joined_table' in tree) {
      const { left, joins, alias } = tree.joined_table;
      const all = [crossJoin(this.fromItem(left)), ...joins.map((join) => this.join(join))];
      return { kind: 'joins', joins: all, ...this.aliased(alias, []) };
    }
    if ('unnest' in tree) return this.unnest(tree.unnest);
    if ('lateral' in tree) return this.lateral(tree.lateral);
    if ('pivot' in tree || 'unpivot' in tree) return this.pivot(tree);
    if ('match_recognize' in tree) {
      return { ...notUnderstood(tree), ...this.aliased(tree.match_recognize.alias, []) };
    }
    const call = this.expressions.expression(tree);
    const [inner] = call.kind === 'call' && call.name === 'table' ? call.args : [call];
    if (inner?.kind !== 'call') return { ...notUnderstood(tree), columns: [] };
    return { kind: 'function', name: inner.name, args: inner.args, columns: [] };
  }

  private table(tree: TreeOf<'table'>): FromItem {
    const written = this.names.all(
      [tree.catalog, tree.schema, tree.name].filter((part) => part !== null && part !== undefined),
    );
    const aliased = this.aliased(tree.alias, tree.column_aliases);
    const unreadable = written[0] && written.length === 1 ? this.names.unreadableAt(written[0]) : undefined;
    if (unreadable) return { ...unreadable, ...aliased };
    const parts = written.flatMap((name) =>
      splitDotted(name, this.context.dialect.pathExpressions || !name.range),
    );
    return { kind: 'table', parts, ...aliased };
  }

  private unnest(tree: TreeOf<'unnest'>): FromItem {
    const arrays = this.expressions.within([tree.this, tree.expressions]);
    const offset = tree.offset_alias ? this.names.name(tree.offset_alias) : undefined;
    const aliased = this.aliased(tree.alias, []);
    return { kind: 'unnest', arrays, ordinality: tree.with_ordinality, offset, ...aliased };
  }

  private lateral(tree: TreeOf<'lateral'>): FromItem {
    const inner = this.fromItem(tree.this);
    const item = inner.kind === 'query' ? { ...inner, lateral: true } : inner;
    if (!tree.alias) return item;
    const columns = (tree.column_aliases ?? []).map((name) => this.names.bare(name));
    return { ...item, alias: this.names.bare(tree.alias), columns };
  }

  private pivot(tree: { pivot: TreeOf<'pivot'> } | { unpivot: TreeOf<'unpivot'> }): FromItem {
    if ('unpivot' in tree) {
      const { unpivot } = tree;
      return {
        kind: 'unpivot',
        input: this.fromItem(unpivot.this),
        uses: unpivot.columns.map((each) =>
          this.expressions.expression('pivot_alias' in each ? each.pivot_alias.this : each),
        ),
        label: this.names.name(unpivot.name_column),
        values: this.names.all([unpivot.value_column, ...(unpivot.extra_value_columns ?? [])]),
        ...this.aliased(unpivot.alias, unpivot.alias_columns),
      };
    }
    const { pivot } = tree;
    const aliased = this.aliased(pivot.alias, pivot.alias_columns);
    if (pivot.unpivot || pivot.fields.length === 0) {
      return { ...notUnderstood(tree), ...aliased };
    }
    const keys = pivot.fields.map((field) => ('in' in field ? field.in.this : field));
    const uses = this.expressions.within([pivot.expressions, keys]);
    const groupBy = pivot.group ? this.expressions.within(Object.values(pivot.group)) : undefined;
    return { kind: 'pivot', input: this.fromItem(pivot.this), uses, groupBy, ...aliased };
  }

  private aliased(
    alias: TreeOf<'table'>['alias'] | undefined,
    columns: TreeOf<'table'>['column_aliases'] | undefined,
  ): { alias?: Name; columns: Name[] } {
    return { alias: this.names.alias(alias), columns: this.names.all(columns) };
  }
}

type Clauses = Partial<Pick<TreeOf<'select'>, 'with' | 'order_by'>> &
  Partial<Record<'limit' | 'offset' | 'fetch' | 'top' | 'distinct_on', unknown>>;

const PIVOTED_JOIN = 'A pivot of a join is not understood.';
const SIDES: [RegExp, Join['side']][] = [
  [/Semi|Anti/, 'semi'],
  [/Left/, 'left'],
  [/Right/, 'right'],
  [/Full|^Outer$/, 'full'],
];

function crossJoin(item: FromItem): Join {
  return { item, side: 'inner', on: [], using: [] };
}

function nameMatching(tree: TreeOf<'union'>): SetOperation['byName'] {
  if (!tree.by_name && !tree.corresponding && !tree.side && !tree.kind) return undefined;
  if (tree.side === 'LEFT') return 'left';
  return tree.kind === 'INNER' || (tree.corresponding && !tree.side && !tree.kind) ? 'common' : 'all';
}
