import { DbtError, type Json } from '../../project';
import { isRead, splitStatements } from '../../sql/statements';
import type { AdapterCall, QueryResult } from '../../warehouse/types';
import type { Link } from '../context/adapter/link';
import { codeTokens, effectOf, type Name, NO_EFFECT } from './effects';
import type { Origins } from './origins';
import type { Tables } from './tables';
import type { Step } from './types';

/** The warehouse as a planned build meets it: reads are answered, and all else becomes a step. */
export class Recording implements Link {
  readonly steps: Step[] = [];
  /** dbt saves a model's main statement to a file just before it sends it. */
  nextIsMain = false;
  private doubts: string[] = [];
  private readonly doubtsOfMain: string[] = [];
  private probing: { isAnswered: boolean } | undefined;

  constructor(
    private readonly link: Link,
    private readonly adapterType: string,
    readonly tables: Tables,
    private readonly origins: Origins,
    private readonly ownTable: Name,
  ) {
    origins.onLeave = () => this.flushDoubts();
  }

  write(script: string, { isApiCall = false } = {}): void {
    for (const { text } of splitStatements(script, this.adapterType)) {
      const effect = effectOf(text, this.adapterType);
      if (effect.verb === 'other' && isRead(text, this.adapterType)) effect.verb = 'read';
      const step = this.add({ sql: text, effect, isApiCall, macro: this.origins.authorOf(text) });
      const failure = this.tables.failureOf(step);
      // After a guess about what was sent, the tables may not be as we think.
      if (failure && this.steps.some(({ unknowns }) => unknowns.some((each) => each.endsWith(GUESS))))
        step.unknowns.push(`This may fail: ${failure.message}`);
      else step.failure = failure;
      this.tables.apply(step);
    }
    this.nextIsMain = false;
  }

  /** A call to the warehouse's API that no SQL describes. */
  writeCall(description: string): void {
    this.add({ sql: description, isApiCall: true, macro: this.origins.authorOf(description) });
  }

  read(sql: string, purpose?: string): QueryResult | undefined {
    if (this.probing || purpose !== undefined) return this.answered(this.link.read(sql, purpose), purpose);
    if (this.origins.isInside(/apply_grants$/)) return this.readGrants(sql);
    // These are the DuckDB adapter's own look for indexes and keys, which most tables lack.
    if (/\bduckdb_\w+\(\)/.test(sql)) return this.link.read(sql);
    const changed = this.changeBehind(sql);
    if (!changed) return this.answered(this.link.read(sql), `The query “${shortened(sql)}”`);
    const stale = this.probe(() => this.link.read(sql));
    const used = stale ? 'the answer that it has now' : 'an empty answer';
    this.doubt(
      `The query “${shortened(sql)}” reads a table that step ${this.numberOf(changed)} changes. The plan uses ${used}, ${GUESS}`,
    );
    return stale;
  }

  call(call: AdapterCall): Json | undefined {
    return this.answered(this.link.call(call), `adapter.${call.name}`);
  }

  /** Undefined when `ask` needs an answer that we do not have, or that the warehouse refuses. */
  probe<T>(ask: () => T): T | undefined {
    const outer = this.probing;
    const probing = (this.probing = { isAnswered: true });
    try {
      const result = ask();
      return probing.isAnswered ? result : undefined;
    } catch (error) {
      if (error instanceof DbtError && ['warehouse-error', 'unsupported'].includes(error.code))
        return undefined;
      throw error;
    } finally {
      this.probing = outer;
    }
  }

  /** Said at the next step. */
  doubt(message: string): void {
    if (!this.doubts.includes(message)) this.doubts.push(message);
  }

  doubtAtMain(message: string): void {
    this.doubtsOfMain.push(message);
  }

  /** With no statement to carry them, doubts get a step of their own. */
  flushDoubts(): void {
    if (this.doubts.length > 0) this.add({ sql: '' });
  }

  private add(fields: Partial<Step> & { sql: string }): Step {
    const step: Step = {
      effect: NO_EFFECT,
      origin: this.origins.current,
      isMain: this.nextIsMain,
      isApiCall: false,
      unknowns: [...this.doubts, ...(this.nextIsMain ? this.doubtsOfMain.splice(0) : [])],
      ...fields,
    };
    this.doubts = [];
    this.steps.push(step);
    return step;
  }

  private answered<T>(answer: T | undefined, question: string | undefined): T | undefined {
    if (answer !== undefined) return answer;
    if (this.probing) this.probing.isAnswered = false;
    else {
      const subject = question?.endsWith('?') ? `${question} That` : question;
      this.doubt(`${subject} needs the warehouse. The plan uses an empty answer, ${GUESS}`);
    }
    return undefined;
  }

  private readGrants(sql: string): QueryResult | undefined {
    if (this.tables.stateOf(this.ownTable).isNew) return undefined;
    const grants = this.probe(() => this.link.read(sql));
    if (!grants)
      this.doubt('dbt leaves out grants that are in place, and revokes those that are not configured.');
    return grants;
  }

  private changeBehind(sql: string): Step | undefined {
    const direct = effectOf(sql, this.adapterType).reads.map((name) => this.tables.stateOf(name).changedBy);
    // A query of the information schema names its table in a string.
    const strings = codeTokens(sql, this.adapterType).flatMap(({ kind, start, end }) =>
      kind === 'string' ? [sql.slice(start + 1, end - 1)] : [],
    );
    const isOfMetadata = /information_schema|pg_catalog|\bpg_\w+/i.test(sql);
    return direct.find(Boolean) ?? (isOfMetadata ? this.tables.changedAmong(strings)?.changedBy : undefined);
  }

  private numberOf(step: Step): number {
    return this.steps.filter(({ sql }) => sql !== '').indexOf(step) + 1;
  }
}

const GUESS = 'so the build may send something else here.';
const LONGEST_QUOTE = 70;

function shortened(sql: string): string {
  const line = sql.trim().replace(/\s+/g, ' ');
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE - 1)}…` : line;
}
