import type * as Polyglot from '@polyglot-sql/sdk';
import { STAND_IN_TYPE } from '../types';
import type { Tree, TreeOf } from './library';
import { type NameReader, notUnderstood, type ReadContext, splitDotted } from './names';
import type { Call, Expression, Item, Name, Query, Star } from './syntax';

/** Reads the few kinds of expression that bear on names. The other thousand are calls of their operands. */
export class ExpressionReader {
  private readonly typeNames = new Map<string, string | undefined>();

  constructor(
    private readonly context: ReadContext,
    private readonly names: NameReader,
    private readonly readQuery: (tree: Tree) => Query,
  ) {}

  expression(tree: Tree): Expression {
    if ('column' in tree) return this.column(tree.column);
    if ('literal' in tree) return literal(tree.literal);
    if ('paren' in tree) return this.expression(tree.paren.this);
    if ('annotated' in tree) return this.expression(tree.annotated.this);
    if ('alias' in tree) return this.expression(tree.alias.this);
    if ('dot' in tree) return this.field(tree.dot.this, this.names.name(tree.dot.field));
    if ('star' in tree) return this.star(tree.star);
    if ('braced_wildcard' in tree) return this.expression(tree.braced_wildcard);
    if ('columns' in tree) return { ...this.columns(tree.columns.this), repeats: !tree.columns.unpack };
    if ('connect_by_root' in tree) return notUnderstood(tree);
    if ('cast' in tree) return this.cast(tree.cast);
    if ('try_cast' in tree) return this.cast(tree.try_cast);
    if ('safe_cast' in tree) return this.cast(tree.safe_cast);
    if ('exists' in tree) return { kind: 'subquery', query: this.readQuery(tree.exists.this), exists: true };
    if (isQuery(tree)) return { kind: 'subquery', query: this.readQuery(tree), exists: false };
    if ('lambda' in tree) {
      const parameters = this.names.all(tree.lambda.parameters);
      return { kind: 'lambda', parameters, body: this.expression(tree.lambda.body) };
    }
    if ('comprehension' in tree) return this.comprehension(tree.comprehension);
    if ('method_call' in tree) return this.methodCall(tree.method_call);
    if ('window_function' in tree) {
      const { this: call, over } = tree.window_function;
      return { kind: 'call', name: 'over', args: [this.expression(call), this.window(over)] };
    }
    return this.struct(tree) ?? this.call(tree);
  }

  item(tree: Tree): Item {
    const alias = 'alias' in tree ? this.names.alias(tree.alias.alias) : undefined;
    const listed = 'alias' in tree && tree.alias.column_aliases?.length;
    const columns = listed ? this.names.all(tree.alias.column_aliases) : undefined;
    return { kind: 'item', expression: this.expression(tree), alias, columns };
  }

  window(over: TreeOf<'window_function'>['over']): Expression {
    const base = over.window_name?.name.toLowerCase();
    const args = [...this.within(over), ...(base ? [{ kind: 'window' as const, name: base }] : [])];
    return { kind: 'call', name: 'window', args };
  }

  /** The outermost expressions anywhere inside a piece of the parser's tree. */
  within(value: unknown, found: Expression[] = []): Expression[] {
    if (typeof value !== 'object' || value === null) return found;
    if (Array.isArray(value)) for (const child of value) this.within(child, found);
    else if (isTree(value)) found.push(this.expression(value));
    else for (const key in value) if (!NOT_OPERANDS.has(key)) this.within(value[key as keyof object], found);
    return found;
  }

  private column({ table, name }: TreeOf<'column'>): Expression {
    const last = this.names.name(name);
    if (table) return { kind: 'name', parts: [this.names.name(table), last] };
    return this.names.unreadableAt(last) ?? { kind: 'name', parts: [last] };
  }

  private star({ table, except, replace, rename }: TreeOf<'star'>): Star {
    return {
      kind: 'star',
      of: table ? { kind: 'name', parts: splitDotted(this.names.name(table), !table.quoted) } : undefined,
      except: except?.map((name) => this.names.qualified(name)),
      replace: replace?.map((alias) => this.item({ alias })),
      rename: rename?.map(([from, to]) => [this.names.name(from), this.names.name(to)]),
    };
  }

  /** The argument of DuckDB's `columns(…)`: a star, a regular expression or a list of names. */
  private columns(tree: Tree): Star {
    if ('star' in tree) return this.star(tree.star);
    const names = 'array_func' in tree ? tree.array_func.expressions.map(stringOf) : undefined;
    const list = names?.every((name) => name !== undefined) ? names : undefined;
    return { kind: 'star', matching: stringOf(tree) ?? list ?? notUnderstood(tree) };
  }

  private field(owner: Tree, name: Name): Expression {
    const of = this.expression(owner);
    if (name.text === '*' && !name.quoted) return { kind: 'star', of };
    // Brackets make a value of a name, which is then no qualifier.
    return of.kind === 'name' && !('paren' in owner)
      ? { kind: 'name', parts: [...of.parts, name] }
      : { kind: 'field', of, name };
  }

  private cast(cast: TreeOf<'cast'>): Expression {
    const operand = this.expression(cast.this);
    const { to } = cast;
    const parts =
      operand.kind === 'struct' ? operand.fields.map((field) => field.expression) : rowOperands(operand);
    if (to.data_type === 'struct' && parts?.length === to.fields.length) {
      const fields = parts.map((part, index): Item => {
        const expression: Call = { kind: 'call', name: 'cast', args: [part] };
        return { kind: 'item', expression, alias: this.names.bare(to.fields[index]?.name ?? '') };
      });
      return { kind: 'struct', fields };
    }
    return { kind: 'call', name: 'cast', args: [operand], type: this.typeName(to) };
  }

  private typeName(type: Polyglot.DataType): string | undefined {
    const { library, dialect } = this.context;
    const key = JSON.stringify(type);
    const name =
      this.typeNames.get(key) ??
      library.generateDataType(type, dialect.grammar as Polyglot.Dialect).sql?.toLowerCase();
    this.typeNames.set(key, name);
    return name === STAND_IN_TYPE ? undefined : name;
  }

  private struct(tree: Tree): Expression | undefined {
    const field = (name: string | null | undefined, value: Tree): Item =>
      name ? { ...this.item(value), alias: this.names.bare(name) } : this.item(value);
    if ('struct' in tree) {
      return { kind: 'struct', fields: tree.struct.fields.map(([name, value]) => field(name, value)) };
    }
    if ('function' in tree && /^struct(?:_pack)?$/i.test(tree.function.name)) {
      const fields = tree.function.args.map((arg) =>
        'named_argument' in arg
          ? field(arg.named_argument.name.name, arg.named_argument.value)
          : this.item(arg),
      );
      return { kind: 'struct', fields };
    }
    if (!('map_func' in tree) || !tree.map_func.curly_brace_syntax) return undefined;
    const { keys, values } = tree.map_func;
    return { kind: 'struct', fields: values.map((value, index) => field(keyName(keys[index]), value)) };
  }

  /** DuckDB's `[x + 1 for x in xs if x > 0]`. */
  private comprehension(tree: TreeOf<'comprehension'>): Expression {
    const parameters = this.within([tree.expression, tree.position]).flatMap((each) =>
      each.kind === 'name' ? each.parts : [],
    );
    const body: Call = { kind: 'call', name: 'list', args: this.within([tree.this, tree.condition]) };
    const args = [...this.within(tree.iterator), { kind: 'lambda' as const, parameters, body }];
    return { kind: 'call', name: 'comprehension', args };
  }

  /** `net.host(x)` names a function's schema. Only DuckDB also has `x.upper()`. */
  private methodCall(tree: TreeOf<'method_call'>): Expression {
    const owner = this.expression(tree.this);
    const args = this.within(tree.args);
    const isOperand = owner.kind !== 'name' || this.context.dialect.methodCalls;
    return { kind: 'call', name: 'method', args: isOperand ? [owner, ...args] : args, bareWords: true };
  }

  private call(tree: Tree): Expression {
    const [kind = '', body] = Object.entries(tree)[0] ?? [];
    const named =
      'function' in tree ? tree.function : 'aggregate_function' in tree ? tree.aggregate_function : undefined;
    const name = named?.name.toLowerCase() ?? kind;
    const [first] = 'function' in tree ? tree.function.args : [];
    if (name === 'columns' && first) return { ...this.columns(first), repeats: true };
    if (name === 'identifier' && first)
      return { kind: 'unreadable', reason: 'identifier() is not followed.' };
    const args = this.within(Object.values(body ?? {}));
    const star = args[0]?.kind === 'star' ? args[0] : undefined;
    if (star && name === 'unpack') return { ...star, repeats: false };
    if (star && (kind === 'apply' || (!star.repeats && STAR_FILTERS.test(kind))))
      return { kind: 'star', matching: notUnderstood(tree), repeats: true };
    const aggregate = typeof body === 'object' && body !== null && 'filter' in body && 'distinct' in body;
    return {
      kind: 'call',
      name,
      // The star of `count(t.*)` reads no column.
      args: kind === 'count' && star && !star.repeats ? args.slice(1) : args,
      // Flags that are off are left out of the stored tree.
      aggregate: aggregate || kind === 'within_group' || undefined,
      bareWords: ('function' in tree && this.context.dialect.keywordArguments) || undefined,
    };
  }
}

export function isQuery(tree: Tree): boolean {
  return ['select', 'union', 'intersect', 'except', 'subquery', 'values'].some((kind) => kind in tree);
}

/** The operators by which DuckDB's `t.* like 'a%'` picks columns. */
const STAR_FILTERS = /like|similar|glob/;
const NOT_OPERANDS = new Set(['span', 'trailing_comments', 'inferred_type']);
/** The parser's structures that have one field, and so look like nodes. */
const NOT_KINDS = new Set(['this', 'expressions']);

function isTree(value: object): value is Tree {
  const keys = Object.keys(value);
  return keys.length === 1 && !NOT_KINDS.has(keys[0] ?? '');
}

function literal(tree: TreeOf<'literal'>): Expression {
  if (tree.literal_type === 'number') return { kind: 'number', value: Number(tree.value) };
  return { kind: 'call', name: 'literal', args: [] };
}

function rowOperands(expression: Expression): readonly Expression[] | undefined {
  return expression.kind === 'call' && ['row', 'tuple'].includes(expression.name)
    ? expression.args
    : undefined;
}

function keyName(key: Tree | undefined): string | undefined {
  if (key && 'column' in key) return key.column.name.name;
  if (key && 'identifier' in key) return key.identifier.name;
  return key && stringOf(key);
}

function stringOf(tree: Tree): string | undefined {
  return 'literal' in tree && typeof tree.literal.value === 'string' ? tree.literal.value : undefined;
}
