import { partAround, type PartRange } from '../parse/outline';
import type { Call, Expression, Item, Name, Select } from '../parse/syntax';
import { type Column, type Range, type Relation, ROWS, type Scope, type Value } from '../types';
import { type Context, noFindings } from './context';
import { resolveField, resolveName, rowValue } from './names';
import { findListed, NO_COLUMNS, valuesOf } from './relations';
import { expandStar } from './stars';
import { CONSTANT, derivedFrom, filteredBy, isConstant, mergeValues, unknownValue } from './values';

/** Works out the values of the expressions of one select. */
export class Evaluator {
  /** What the expressions so far add to the select's rows: tables read, and arrays spread into rows. */
  readonly rows: Relation[] = [];
  /** What `columns(…)` stands for, while its select item is evaluated for one column. */
  repeated: Column | undefined;
  private readonly openWindows = new Set<string>();

  constructor(
    readonly context: Context,
    private readonly windows: Select['windows'] = [],
    private readonly openAliases = new Set<Item>(),
    private readonly aliasValues = new Map<Item, Value>(),
  ) {}

  /** `range` is the text that an edge shows as its expression. */
  value(expression: Expression, scope: Scope, range: Range | undefined): Value {
    switch (expression.kind) {
      case 'name':
        return (
          this.aliased(expression.parts, scope, range) ??
          resolveName(expression.parts, scope, this.context, range)
        );
      case 'field':
        return resolveField(this.value(expression.of, scope, range), expression.name.text, range);
      case 'number':
        return CONSTANT;
      case 'call':
        return this.call(expression, scope, range);
      case 'struct': {
        const fields = expression.fields.map((field): Column => {
          return { name: nameOf(field)?.text ?? '', value: this.value(field.expression, scope, range) };
        });
        return rowValue({ ...NO_COLUMNS, columns: fields }, range);
      }
      case 'lambda': {
        // The array that the parameters range over is another operand of the same call.
        const parameters = expression.parameters.map(({ text, range: definition }) => {
          return { name: text, value: CONSTANT, definition };
        });
        const outer = (scope.parameters ?? []).filter(({ name }) => !findListed(parameters, name));
        return this.value(expression.body, { ...scope, parameters: [...parameters, ...outer] }, range);
      }
      case 'subquery':
        return this.subquery(expression, scope, range);
      case 'window':
        return this.window(expression.name, scope, range);
      case 'star':
        if (expression.repeats && this.repeated) return this.repeated.value;
        return rowValue(expandStar(expression, scope, this), range);
      case 'unreadable':
        if (expression.range) this.context.findings.scopes.push({ range: expression.range, scope });
        return unknownValue({ code: 'unreadable', reason: expression.reason });
    }
  }

  /** The column that a select item makes. */
  column(item: Item, scope: Scope): Column {
    const { alias, expression } = item;
    const { ranges, dialect, findings } = this.context;
    const whole = alias?.range ? partAround(ranges, alias.range.start) : this.rangeOf(expression);
    const range =
      whole && alias?.range?.end === whole.end ? { start: whole.start, end: whole.beforeAlias } : whole;
    const name = nameOf(
      alias || !dialect.castsKeepNames ? item : { ...item, expression: insideCasts(expression) },
    );
    const value = this.valueOfItem(item, scope, range);
    const column: Column = {
      name: name?.text ?? '',
      isQuoted: name?.quoted,
      value,
      definition: name?.range,
      item: whole,
    };
    findings.definitions.push(column);
    return column;
  }

  /** The columns of a condition, as filters. */
  filter(condition: Expression, scope: Scope): Value {
    const range = this.rangeOf(condition);
    return filteredBy([this.value(condition, scope, range)], range);
  }

  /** The select item or clause that an expression is in. */
  rangeOf(expression: Expression): PartRange | undefined {
    const first = findWithin(expression, ownRange);
    const offset = first && ownRange(first)?.start;
    return offset === undefined ? undefined : partAround(this.context.ranges, offset);
  }

  /** ClickHouse puts the expression in place of its alias, even where a column has that name. */
  private aliased(
    [name, ...fields]: readonly Name[],
    scope: Scope,
    range: Range | undefined,
  ): Value | undefined {
    const item = fields.length === 0 && this.context.aliased?.find(({ alias }) => alias?.text === name?.text);
    if (!item || this.openAliases.has(item) || findListed(scope.parameters ?? [], name?.text ?? ''))
      return undefined;
    // The names inside it are noted where it is written.
    const quiet = new Evaluator(
      { ...this.context, findings: noFindings() },
      this.windows,
      this.openAliases,
      this.aliasValues,
    );
    const value = this.aliasValues.get(item) ?? quiet.valueOfItem(item, scope, range);
    this.aliasValues.set(item, value);
    if (name?.range) {
      const column = { name: name.text, value, definition: item.alias?.range };
      this.context.findings.scopes.push({ range: name.range, scope });
      this.context.findings.references.push({
        range: name.range,
        name: name.text,
        status: 'listed',
        column,
        isAlias: true,
      });
    }
    return value;
  }

  /** Inside an item, its own alias still means the column. */
  private valueOfItem(item: Item, scope: Scope, range: Range | undefined): Value {
    this.openAliases.add(item);
    const value = this.value(item.expression, scope, range);
    this.openAliases.delete(item);
    return value;
  }

  private call(call: Call, scope: Scope, range: Range | undefined): Value {
    const { nameOperands } = this.context.dialect;
    const named = nameOperands?.test(call.name) ? call.args[call.name === 'in' ? 1 : 0] : undefined;
    const operands = call.args.filter(
      (arg) =>
        !isDatePart(arg, call, scope) &&
        !isNormalForm(arg, call) &&
        !(arg === named && isUnlisted(arg, scope)),
    );
    const values = operands.map((arg) => this.value(arg, scope, range));
    if (SPREADS_ROWS.test(call.name)) this.rows.push({ ...NO_COLUMNS, filters: filteredBy(values, range) });
    const fields = LISTS_ELEMENTS.has(call.name)
      ? commonFields(values)
      : PICKS_ELEMENTS.has(call.name)
        ? pickedFields(values, range)
        : undefined;
    const value = derivedFrom(values, range);
    if (isAggregate(call) && isConstant(value)) return rowsRead(scope.joined, range);
    return { inputs: value.inputs, unknowns: value.unknowns, type: call.type, fields };
  }

  private subquery(
    expression: Expression & { kind: 'subquery' },
    scope: Scope,
    range: Range | undefined,
  ): Value {
    const relation = this.context.resolveQuery(expression.query, this.context, scope);
    this.rows.push({ ...NO_COLUMNS, tables: relation.tables });
    if (expression.exists) return relation.filters;
    const [first, ...others] = relation.columns;
    const fields = others.length > 0 ? relation.columns : first?.value.fields;
    return {
      ...derivedFrom([...valuesOf(relation), relation.filters], range),
      type: others.length > 0 ? undefined : first?.value.type,
      fields: fields?.map((field) => ({ ...field, value: mergeValues([field.value, relation.filters]) })),
    };
  }

  private window(name: string, scope: Scope, range: Range | undefined): Value {
    const window = this.windows.find(([each]) => each === name)?.[1];
    if (!window || this.openWindows.has(name)) return CONSTANT;
    this.openWindows.add(name);
    const value = this.value(window, scope, range);
    this.openWindows.delete(name);
    return value;
  }
}

/** The name that every dialect gives an item: its alias, or the last part of a name. */
function nameOf({ alias, expression }: Item): Name | undefined {
  if (alias) return alias;
  if (expression.kind === 'name') return expression.parts.at(-1);
  return expression.kind === 'field' ? expression.name : undefined;
}

function insideCasts(expression: Expression): Expression {
  const [operand] = expression.kind === 'call' && expression.name === 'cast' ? expression.args : [];
  return operand ? insideCasts(operand) : expression;
}

export function isAggregate(expression: Expression): boolean {
  return expression.kind === 'call' && (expression.name === 'over' || Boolean(expression.aggregate));
}

/** The value of `count(*)` or `row_number() over ()`. */
function rowsRead({ tables, filters }: Relation, expression: Range | undefined): Value {
  const inputs = tables.map((table) => ({ table, column: ROWS, kind: 'derived' as const, expression }));
  return {
    inputs,
    unknowns: filters.unknowns.filter(({ code }) => code === 'foreign' || tables.length === 0),
  };
}

/** The first expression that passes a test, this one or one inside it. Subqueries are not entered. */
export function findWithin(
  expression: Expression,
  test: (each: Expression) => unknown,
): Expression | undefined {
  if (test(expression)) return expression;
  for (const operand of operandsOf(expression)) {
    const found = findWithin(operand, test);
    if (found) return found;
  }
  return undefined;
}

export function operandsOf(expression: Expression): readonly Expression[] {
  if (expression.kind === 'call') return expression.args;
  if (expression.kind === 'struct') return expression.fields.map((field) => field.expression);
  if (expression.kind === 'field') return [expression.of];
  return expression.kind === 'lambda' ? [expression.body] : [];
}

/** Whether an array certainly holds no structs, judging by the expression that makes it. */
export function holdsScalars(array: Expression): boolean {
  if (array.kind !== 'call') return false;
  if (!LISTS_ELEMENTS.has(array.name)) return SCALAR_ARRAYS.test(array.name);
  return array.args.some((arg) => arg.kind === 'number' || (arg.kind === 'call' && arg.name === 'literal'));
}

const SCALAR_ARRAYS =
  /^(?:\w*split\w*|generate_\w+|range|regexp_extract_all|json_\w+_array|string_to_array|sequence)$/;
const SPREADS_ROWS = /^(?:unnest|unlist|explode(?:_outer)?|generate_series|jsonb_array_elements)$/;
/** An array of structs is treated as having the structs' fields. */
const LISTS_ELEMENTS = new Set(['array', 'array_func']);
/** These give their first operand, or elements of it. The other operands decide which. */
const PICKS_ELEMENTS = new Set(['array_agg', 'any_value', 'subscript']);
const DATE_FUNCTIONS = /date|time|trunc|last_day|^week$/;
const PART_COMES_FIRST = /^(?:date|time|timestamp)_?(?:add|diff)$/;
const DATE_PARTS =
  /^(?:(?:nano|micro|milli)?seconds?|minutes?|hours?|days?|(?:iso)?weeks?|months?|quarters?|(?:iso)?years?|epoch\w*|dayof\w+|do[wy]|(?:mon|tues|wednes|thurs|fri|satur|sun)day|[ymdhsqw]|yy|yyyy|mm|dd|hh|mi|ss|ms|wk|qq)$/i;

/** The `day` of a warehouse's own `f(day, x)`, which the parser takes for a column. */
function isDatePart(arg: Expression, call: Call, scope: Scope): boolean {
  const [name, ...rest] = arg.kind === 'name' ? arg.parts : [];
  if (!name || name.quoted || rest.length > 0 || !call.bareWords) return false;
  // Each warehouse has dozens of spellings of the parts.
  if (PART_COMES_FIRST.test(call.name) && arg === call.args[0] && call.args.length > 2)
    return !findListed(scope.joined.columns, name.text);
  if (!DATE_PARTS.test(name.text) || findListed(scope.joined.columns, name.text)) return false;
  return scope.joined.unlisted.length === 0 || DATE_FUNCTIONS.test(call.name);
}

function isUnlisted(arg: Expression, scope: Scope): boolean {
  return arg.kind === 'name' && !findListed(scope.joined.columns, arg.parts.at(-1)?.text ?? '');
}

function isNormalForm(arg: Expression, call: Call): boolean {
  const isForm = arg.kind === 'name' && /^nfk?[cd]$/i.test(arg.parts[0]?.text ?? '');
  return isForm && call.name.startsWith('normalize');
}

function commonFields(values: readonly Value[]): Column[] | undefined {
  const [first] = values;
  if (!first?.fields || values.some((value) => value.fields?.length !== first.fields?.length))
    return undefined;
  return first.fields.map((field, index) => ({
    ...field,
    value: mergeValues(values.map((value) => value.fields?.[index]?.value ?? CONSTANT)),
  }));
}

function pickedFields(
  [picked, ...deciding]: readonly Value[],
  range: Range | undefined,
): Column[] | undefined {
  const choice = filteredBy(deciding, range);
  return picked?.fields?.map((field) => ({
    ...field,
    value: { ...field.value, ...mergeValues([field.value, choice]) },
  }));
}

function ownRange(expression: Expression): Range | undefined {
  if (expression.kind === 'name') return expression.parts[0]?.range;
  if (expression.kind === 'field') return expression.name.range;
  return expression.kind === 'unreadable' ? expression.range : undefined;
}
