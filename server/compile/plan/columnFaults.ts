import { codeTokens } from '../../sql/code';
import type { AdapterRecord } from '../../adapters';
import type { Token } from '../../sql/tokens';
import type { Name } from './effects';
import type { Step } from './types';

/** The column names that an incremental run works with. Each function is undefined where they are unknown. */
export interface IncrementalRun {
  adapter: AdapterRecord;
  alias: string;
  sql: string;
  /** The entries of `unique_key`, each a name or an expression. */
  uniqueKey: readonly string[];
  readFromThis: readonly string[];
  isOwn(name: Name): boolean;
  modelColumns(): readonly string[] | undefined;
  /** The table's columns before the run, and after the steps so far. */
  tableColumns(): { before: readonly string[]; now: readonly string[] } | undefined;
  /** Whether the warehouse accepts the model's SQL against the table as it is before the run. */
  isAccepted(): boolean | undefined;
}

export type ColumnFault = Pick<Step, 'failure' | 'warning'>;

/**
 * Compares the columns that an incremental materialization's statements name with those of the model
 * and its table. It reads the statements, so it holds for any strategy, a project's own included.
 */
export class ColumnFaults {
  /** A staging view runs the model's SQL again in each statement that reads it. */
  private stagingView: string | undefined;

  constructor(private readonly run: IncrementalRun) {}

  of(step: Step): ColumnFault | undefined {
    const { run } = this;
    const { verb, targets, reads, objectType } = step.effect;
    const holdsModel = step.sql.includes(run.sql) && reads.some(run.isOwn);
    const readsView = reads.some((name) => name.at(-1) === this.stagingView);
    if (holdsModel && objectType === 'view') this.stagingView = targets[0]?.at(-1);
    const isOnTable = targets.some(run.isOwn);
    const table = holdsModel || isOnTable ? run.tableColumns() : undefined;
    if (!table) return undefined;
    const unreadable = holdsModel || readsView ? without(run.readFromThis, table.now) : [];
    if (unreadable.length > 0) return this.ofUnreadable(unreadable, table.before, objectType === 'view');
    if (!isOnTable) return undefined;
    if (verb === 'alter') return this.ofAlter(step);
    const model = ['insert', 'merge', 'delete'].includes(verb) ? run.modelColumns() : undefined;
    const fault = model && this.ofWrite(step, model, table);
    const justAdded = readsView ? without(run.readFromThis, table.before) : [];
    if (fault?.failure || justAdded.length === 0) return fault;
    return warning(
      `The model reads ${justAdded.join(', ')} from {{ this }}, where it is null in every row, so a filter on it may select nothing, on this run and later ones.`,
    );
  }

  /** @param isView The statement only defines a view, so the warehouse checks the model's names and runs nothing. */
  private ofUnreadable(names: string[], before: readonly string[], isView: boolean): ColumnFault | undefined {
    const reading = `The model reads ${names.join(', ')} from {{ this }}`;
    if (without(names, before).length === 0) return failure(`${reading}, after the run has dropped it.`);
    const lacking = `${reading}, which has no such column yet`;
    // In a subquery, SQL looks for a name that the table lacks in the outer query.
    const isAccepted = (isView || this.run.adapter.selectsOuterColumns) && this.run.isAccepted();
    if (isAccepted === false) return failure(`${lacking}.`);
    if (isAccepted === undefined) return warning(`${lacking}, so the run fails, or selects the wrong rows.`);
    if (isView) return undefined;
    return warning(
      `${lacking}, so the name means the outer query's column, and the filter compares each row with itself.`,
    );
  }

  private ofAlter({ effect }: Step): ColumnFault | undefined {
    const changed = (kind: string): string[] =>
      effect.columnChanges.flatMap((change) => (change.kind === kind ? change.name : []));
    // dbt also drops a column to change its type, but then the model still selects it.
    const lost = within(this.run.readFromThis, without(changed('drop'), this.run.modelColumns() ?? []));
    if (lost.length === 0) return undefined;
    return warning(
      `The model reads ${lost.join(', ')} from {{ this }}, which it cannot once that is dropped.`,
    );
  }

  private ofWrite(
    step: Step,
    model: readonly string[],
    { before, now }: { before: readonly string[]; now: readonly string[] },
  ): ColumnFault | undefined {
    const known = [...before, ...model];
    const keys = this.keyColumns(known);
    const uses = this.usesIn(step, [...known, ...keys], keys);
    const namesOn = (...sides: Side[]): string[] => [
      ...new Set(uses.flatMap(({ name, side }) => (sides.includes(side) ? name : []))),
    ];
    const notInTable = without(namesOn('table', 'both', 'assigned', 'key'), now);
    if (notInTable.length > 0)
      return failure(`This statement uses ${notInTable.join(', ')}, which the table does not have.`);
    const lostKeys = without(namesOn('key'), model);
    const notInModel = without(namesOn('model', 'both'), model);
    if (!this.run.adapter.selectsOuterColumns) notInModel.push(...lostKeys);
    if (notInModel.length > 0)
      return failure(`The table has ${notInModel.join(', ')}, which the model no longer selects.`);
    if (lostKeys.length > 0) {
      return warning(
        `The model no longer selects its unique_key ${lostKeys.join(', ')}, so the delete compares each row with itself, and removes every existing row.`,
      );
    }
    const newKeys = without(within(keys, namesOn('table', 'key')), before);
    if (newKeys.length === 0) return undefined;
    return warning(
      `The unique_key ${newKeys.join(', ')} is null in the existing rows, so none of them matches, and rows that come again are duplicated.`,
    );
  }

  /** The other words of an expression are keywords, types and functions. */
  private keyColumns(known: readonly string[]): string[] {
    return this.run.uniqueKey.flatMap((entry) => {
      const names = codeTokens(entry, this.run.adapter.dialect).map(({ value }) => value);
      return names.length === 1 ? names : within(names, known);
    });
  }

  private usesIn({ sql, effect }: Step, columns: readonly string[], keys: readonly string[]): Use[] {
    const tokens = codeTokens(sql.replace(this.run.sql, ''), this.run.adapter.dialect);
    const valueAt = (index: number): string => tokens[index]?.value.toLowerCase() ?? '';
    const sideOf = ({ kind, value }: Token, index: number): Side | undefined => {
      const [previous, next] = [valueAt(index - 1), valueAt(index + 1)];
      if (next === '.' || next === '(' || ['into', 'from', 'using'].includes(previous)) return undefined;
      if (previous === '.') return this.sideOfQualifier(valueAt(index - 2));
      if (effect.verb === 'delete') return within([value], keys).length > 0 ? 'key' : undefined;
      if (next === '=' && ['set', ','].includes(previous)) return 'assigned';
      // dbt quotes the names in its column lists, and a bare word may be a keyword, as in `by name`.
      return kind === 'quoted' ? 'both' : undefined;
    };
    const wanted = new Set(columns.map((name) => name.toLowerCase()));
    return tokens.flatMap((token, index) => {
      const side = wanted.has(valueAt(index)) ? sideOf(token, index) : undefined;
      return side ? { name: token.value, side } : [];
    });
  }

  private sideOfQualifier(qualifier: string): Side | undefined {
    if (/^dbt_\w+_source$|__dbt_tmp/.test(qualifier)) return 'model';
    const isTable = /^dbt_\w+_(dest|target)$/.test(qualifier) || qualifier === this.run.alias.toLowerCase();
    return isTable ? 'table' : undefined;
  }
}

/**
 * Where a statement looks for a name. `assigned` is a column that a merge sets. `key` is the bare name
 * in `delete … where k in (select k from staging)`.
 */
type Side = 'table' | 'model' | 'both' | 'assigned' | 'key';

interface Use {
  name: string;
  side: Side;
}

export function without(names: readonly string[], others: readonly string[]): string[] {
  const excluded = new Set(others.map((name) => name.toLowerCase()));
  return names.filter((name) => !excluded.has(name.toLowerCase()));
}

export function within(names: readonly string[], others: readonly string[]): string[] {
  return without(names, without(names, others));
}

function failure(message: string): ColumnFault {
  return { failure: { kind: 'columns', message } };
}

function warning(message: string): ColumnFault {
  return { warning: { kind: 'columns', message } };
}
