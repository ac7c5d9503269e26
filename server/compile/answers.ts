import { JinjaError } from '../jinja';
import { DbtError, MemoMap, newInvocation, type Invocation, type Json } from '../project';
import type { WarehouseError } from '../warehouse/error';
import type { AdapterCall, QueryResult, Warehouse } from '../warehouse/types';
import type { Link } from './context/adapter/link';

/** How long an answer, and the frozen clock that it may depend on, serve before they are asked again. */
export const ANSWER_LIFETIME_MS = 30_000;
export const MOST_QUESTIONS = 500;
export const MOST_ANSWER_ROWS = 100_000;

type Question = { sql: string } | { call: AdapterCall };

interface Answer {
  askedAt: number;
  value?: QueryResult | Json;
  refusal?: { code: string; message: string };
}

/** Stops a render so that the warehouse can be asked. It is no JinjaError, so no template catches it. */
class Unanswered {
  constructor(readonly question: Question) {}
}

/** The warehouse's answers, by their questions. Rendering is synchronous, and reads only from here. */
export class Answers {
  private readonly stored = new Map<string, Answer>();
  private readonly tracked = new MemoMap((key) => this.stored.get(key));
  private readonly pending = new Map<string, Promise<void>>();
  private frozen = newInvocation();
  /** A server that is down is not tried again for each of a thousand nodes. */
  private outage: { until: number; error: DbtError } | undefined;

  constructor(private readonly warehouse: () => Warehouse | undefined) {}

  get invocation(): Invocation {
    return this.frozen;
  }

  forget(): void {
    this.stored.clear();
    this.pending.clear();
    this.tracked.invalidateWhere(() => true);
    this.outage = undefined;
  }

  /** For a render that must not wait: what is not yet known is noted and taken to be empty. */
  known(): AnswerLink {
    return new AnswerLink((key) => this.tracked.get(key));
  }

  /** Runs `render` again after each question that it asks, until it needs nothing more. */
  async asking<T>(render: (link: AnswerLink) => T, signal?: AbortSignal): Promise<T> {
    const since = Date.now() - ANSWER_LIFETIME_MS;
    if (this.frozen.startedAt < since) this.frozen = newInvocation();
    const failures = new Map<string, DbtError>();
    for (let asked = 0; ; asked++) {
      try {
        return render(
          new AnswerLink((key, question) => {
            const answer = this.stored.get(key);
            if (answer && answer.askedAt >= since) return answer;
            const failure = failures.get(key);
            if (failure) throw new DbtError(failure.code, failure.message);
            if (asked >= MOST_QUESTIONS)
              throw new JinjaError(
                'limit',
                `This asks the warehouse more than ${MOST_QUESTIONS} questions, the limit.`,
              );
            if (this.warehouse()) throw new Unanswered(question);
            return answer;
          }),
        );
      } catch (thrown) {
        if (!(thrown instanceof Unanswered)) throw thrown;
        const key = keyOf(thrown.question);
        await this.ask(key, thrown.question, signal).catch((error: unknown) => {
          signal?.throwIfAborted();
          if (!(error instanceof DbtError)) throw error;
          failures.set(key, error);
        });
      }
    }
  }

  private ask(key: string, question: Question, signal?: AbortSignal): Promise<void> {
    if (this.outage && this.outage.until > Date.now()) return Promise.reject(this.outage.error);
    let pending = this.pending.get(key);
    if (!pending) {
      const own: Promise<void> = this.fetch(question, signal)
        .then((answer) => {
          // After `forget`, an answer that was on its way describes the warehouse as it no longer is.
          if (!answer || this.pending.get(key) !== own) return;
          this.stored.set(key, answer);
          this.tracked.invalidate(key);
        })
        .finally(() => this.pending.get(key) === own && this.pending.delete(key));
      this.pending.set(key, (pending = own));
    }
    return pending.then(() => signal?.throwIfAborted());
  }

  /** Undefined when the asker gave up; whoever else waits for it then asks anew. */
  private async fetch(question: Question, signal?: AbortSignal): Promise<Answer | undefined> {
    try {
      const warehouse = this.warehouse() as Warehouse;
      if ('call' in question)
        return { value: await warehouse.callAdapter(question.call), askedAt: Date.now() };
      const value = await warehouse.query(question.sql, { readOnly: true, limit: MOST_ANSWER_ROWS, signal });
      if (!value.truncated) return { value, askedAt: Date.now() };
      const message = `A query of this template gives more than ${MOST_ANSWER_ROWS} rows, the limit.`;
      return { refusal: { code: 'limit-exceeded', message }, askedAt: Date.now() };
    } catch (thrown) {
      const { kind, message } = thrown as WarehouseError;
      if (signal?.aborted) return undefined;
      const code = LASTING_FAULTS[kind];
      if (code) return { refusal: { code, message }, askedAt: Date.now() };
      this.outage = { until: Date.now() + OUTAGE_MS, error: new DbtError('warehouse-unavailable', message) };
      throw this.outage.error;
    }
  }
}

/** One render's view of the answers, and the record of what it wanted. */
export class AnswerLink implements Link {
  readonly heldBack: string[] = [];
  readonly unanswered: string[] = [];
  questionCount = 0;

  constructor(private readonly find: (key: string, question: Question) => Answer | undefined) {}

  read(sql: string, label = sql.trim()): QueryResult | undefined {
    return this.answer({ sql }, label) as QueryResult | undefined;
  }

  call(call: AdapterCall): Json | undefined {
    return this.answer({ call }, `adapter.${call.name}`) as Json | undefined;
  }

  write(sql: string): void {
    this.heldBack.push(sql.trim());
  }

  private answer(question: Question, label: string): Answer['value'] {
    this.questionCount++;
    const answer = this.find(keyOf(question), question);
    if (answer?.refusal) throw new DbtError(answer.refusal.code, answer.refusal.message);
    if (!answer && !this.unanswered.includes(label)) this.unanswered.push(label);
    return answer?.value;
  }
}

const OUTAGE_MS = 2000;

/** The kinds of failure that belong to the question, not to the moment. */
const LASTING_FAULTS: Partial<Record<WarehouseError['kind'], string>> = {
  query: 'warehouse-error',
  'too-large': 'limit-exceeded',
  refused: 'unsupported',
};

function keyOf(question: Question): string {
  return 'sql' in question ? question.sql : JSON.stringify(question.call);
}
