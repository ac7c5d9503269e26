import type { TransactionRules } from '../../adapters';
import type { Effect } from './effects';
import type { Tables, TablesSnapshot } from './tables';
import type { Failure, Step } from './types';

/**
 * The transactions of one of dbt's connections. dbt keeps its own flag for an open transaction, and
 * never reads the SQL that it sends, so the flag and the warehouse's state are tracked apart.
 */
export class Connection {
  /** dbt's `transaction_open`. */
  private isBegun = false;
  private transaction: { steps: Step[]; before: TablesSnapshot } | undefined;
  private tablesAtFailure: TablesSnapshot | undefined;

  constructor(
    private readonly rules: TransactionRules,
    private readonly tables: Tables,
  ) {
    if (rules.driverBegins) this.start();
  }

  /** Once a statement has failed, dbt sends nothing more on this connection. */
  get hasFailed(): boolean {
    return this.tablesAtFailure !== undefined;
  }

  /** dbt's own BEGIN. Returns the reason if it fails. */
  begin(): string | undefined {
    if (this.isBegun) return undefined;
    this.isBegun = true;
    return this.rules.sendsBegin ? this.start() : undefined;
  }

  /** `adapter.commit()`. Returns the reason if it fails. */
  commit(): string | undefined {
    if (!this.isBegun) return this.rules.commitNeedsBegin ? NOTHING_BEGUN : undefined;
    this.isBegun = false;
    return this.rules.canRollBack ? this.end('commit') : undefined;
  }

  /** dbt commits before an operation and before the hooks of a run, which ends the driver's transaction. */
  clear(): void {
    this.transaction = undefined;
  }

  /** Follows the statements that dbt sends in one call. */
  sendScript(effects: readonly Effect[], sendAll: () => void): void {
    const isOwnTransaction =
      this.rules.scriptsAreAtomic && !this.transaction && effects.every(({ transaction }) => !transaction);
    if (isOwnTransaction) this.start();
    sendAll();
    if (isOwnTransaction) this.end('commit');
  }

  /** Follows a step that is reached. Returns a failure if the warehouse refuses it as a transaction command. */
  send(step: Step): Failure | undefined {
    const { transaction: command } = step.effect;
    if (!command) {
      if (canBeRolledBack(step)) this.transaction?.steps.push(step);
      return undefined;
    }
    const message = command === 'begin' ? this.start() : this.end(command);
    return message === undefined ? undefined : { kind: 'transaction', message };
  }

  fail(): void {
    if (this.hasFailed) return;
    if (this.transaction) this.end('rollback');
    this.tablesAtFailure = this.tables.snapshot();
  }

  /** dbt rolls back what is still open. `isCertain` is false when a commit may have been missed. */
  close(isCertain: boolean): void {
    // The steps after a failure are listed, but change nothing.
    if (this.tablesAtFailure) return this.tables.restore(this.tablesAtFailure);
    const last = this.transaction?.steps.at(-1);
    if (!last) return;
    const fix = this.isBegun
      ? 'Call adapter.commit() after its last write, or pass auto_begin=false to the statement() that begins it.'
      : 'Send a commit after its last write.';
    const outcome = isCertain
      ? 'A transaction is left open, so dbt rolls it back and still reports success.'
      : 'A transaction seems to be left open, so dbt may roll it back.';
    last.warning = { kind: isCertain ? 'uncommitted' : 'maybe-uncommitted', message: `${outcome} ${fix}` };
    if (isCertain) this.end('rollback');
  }

  private start(): string | undefined {
    if (this.transaction) return this.rules.isStrict ? 'A transaction is already open.' : undefined;
    if (this.rules.canRollBack) this.transaction = { steps: [], before: this.tables.snapshot() };
    return undefined;
  }

  private end(command: 'commit' | 'rollback'): string | undefined {
    const { transaction } = this;
    this.transaction = undefined;
    if (!transaction)
      return this.rules.isStrict ? `No transaction is open, so the ${command} fails.` : undefined;
    if (command === 'commit') return undefined;
    for (const step of transaction.steps) step.isRolledBack = !step.failure;
    this.tables.restore(transaction.before);
    return undefined;
  }
}

const NOTHING_BEGUN =
  'adapter.commit() fails here, because dbt has begun no transaction: run_query does not begin one. Remove the call.';

/** These act on files or on the session, which a rollback may leave as they are. */
const OUTSIDE_TRANSACTIONS = /^(copy|export|attach|detach|install|load|pragma|checkpoint|set|reset|use)$/;

function canBeRolledBack({ effect }: Step): boolean {
  return effect.verb !== 'read' && !OUTSIDE_TRANSACTIONS.test(effect.keyword);
}
