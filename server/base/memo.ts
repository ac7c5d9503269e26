/**
 * A lazily computed value that remembers which other memos it read, and is computed again only
 * when one of them has changed. A result that is `same` as the last leaves its readers valid.
 *
 * An error is stored like a value, and thrown to each reader. A cancellation, a stack overflow and
 * a cycle are not stored, and neither is the result of a reader that caught one.
 *
 * Chains of memos may be of any length. In a long one, `compute` may be abandoned at a `get` and
 * started again, so it must have no side effects.
 */
export class Memo<T> {
  private value!: T;
  private failure: { error: unknown } | undefined;
  private sources: readonly Memo<unknown>[] | undefined;
  private checkedAt = -1;
  private changedAt = -1;
  private isReleased = false;
  /** The result is dropped when the outermost `get` returns. */
  private isProvisional = false;
  /** As of `checkedAt`: whether it may depend on `lastEdited`. */
  private readsLastEdited = true;
  private stackIndex = 0;
  private readonly same: (a: unknown, b: unknown) => boolean;

  constructor(
    private readonly compute: () => T,
    same: (a: T, b: T) => boolean = Object.is,
  ) {
    this.same = same as (a: unknown, b: unknown) => boolean;
  }

  get(): T {
    (reads ?? awaitedReads)?.add(this);
    if (this.isReleased || !this.isCurrent()) {
      if (stack.length === 0) this.updateOutermost();
      else if (this.isRunning()) throw new Error('A computed value depends on itself.');
      else this.updateNested(true);
    }
    if (this.failure) throw this.failure.error;
    return this.value;
  }

  /** A value that was computed elsewhere from these memos, as of a revision. It cannot be computed again. */
  static of<T>(value: T, sources: readonly Memo<unknown>[], checkedAt: number): Memo<T> {
    const memo = new Memo(() => (markVolatile(), value));
    Object.assign(memo, { value, sources, checkedAt, changedAt: checkedAt });
    return memo;
  }

  /** What the last result read. Undefined if that is not all that it rests on, or it is out of date. */
  get knownSources(): readonly Memo<unknown>[] | undefined {
    return (this as Memo<unknown>) === VOLATILE ? undefined : this.sources;
  }

  /** Frees the value until it is next asked for. Its readers stay valid. */
  release(): void {
    this.value = undefined as T;
    this.isReleased = true;
  }

  /** For a memo that reads something outside the graph, such as a file. */
  invalidate(): void {
    this.sources = undefined;
    revision++;
    if (lastEdited?.memo !== this) lastEdited = { memo: this, since: revision };
  }

  private isCurrent(): boolean {
    if (this.checkedAt === revision) return true;
    const isUnaffected =
      !!this.sources && !this.readsLastEdited && this.checkedAt >= (lastEdited?.since ?? 0);
    if (isUnaffected) this.checkedAt = revision;
    return isUnaffected;
  }

  private isRunning(): boolean {
    return this.stackIndex < stack.length && stack[this.stackIndex] === this;
  }

  changedSince(time: number): boolean {
    if (!this.isCurrent()) {
      if (this.isRunning()) return true;
      this.updateNested(false);
    }
    return this.changedAt > time || this.isProvisional;
  }

  /** When a chain gets too deep, the call stack is unwound and its memos are finished from here, innermost first. */
  private updateOutermost(): void {
    this.stackIndex = stack.push(this) - 1;
    try {
      while (stack.length > 0) {
        stackBase = stack.length - 1;
        isUnwinding = false;
        try {
          stack[stackBase]?.update(true);
        } catch (thrown) {
          if (thrown !== TOO_DEEP) throw thrown;
        }
      }
    } finally {
      isUnwinding = false;
      while (stack.length > 0) stack.pop();
      for (let memo = provisional.pop(); memo; memo = provisional.pop()) {
        memo.sources = undefined;
        memo.checkedAt = -1;
      }
    }
  }

  private updateNested(needsValue: boolean): void {
    if (isUnwinding) throw TOO_DEEP;
    this.stackIndex = stack.push(this) - 1;
    isUnwinding = this.stackIndex - stackBase > MAX_NESTING;
    if (isUnwinding) throw TOO_DEEP;
    this.update(needsValue);
  }

  private update(needsValue: boolean): void {
    if (this.checkedAt !== revision) {
      if (this.isOutdated()) this.recompute(false);
      this.readsLastEdited = this === lastEdited?.memo;
      for (const source of this.sources ?? []) this.readsLastEdited ||= source.readsLastEdited;
      this.checkedAt = revision;
    }
    if (needsValue && this.isReleased) this.recompute(true);
    while (stack.length > this.stackIndex) stack.pop();
  }

  private isOutdated(): boolean {
    if (!this.sources) return true;
    for (const source of this.sources) if (source.changedSince(this.checkedAt)) return true;
    return false;
  }

  private recompute(isUnchanged: boolean): void {
    updates++;
    const outer = reads;
    const own = (reads = new Set<Memo<unknown>>());
    this.sources = undefined;
    let value = undefined as T;
    let failure: typeof this.failure;
    try {
      value = this.compute();
    } catch (error) {
      failure = { error };
    }
    reads = outer;
    if (isUnwinding) throw TOO_DEEP;
    const isComparable = this.changedAt >= 0 && !this.isReleased && !this.failure && !failure;
    if (!isComparable || !this.same(this.value, value)) {
      this.value = value;
      if (!isUnchanged) this.changedAt = revision;
    }
    this.failure = failure;
    this.isReleased = false;
    this.sources = [...own];
    this.isProvisional =
      isTransient(failure?.error) || this.sources.some((it) => it.isProvisional || it.checkedAt !== revision);
    if (this.isProvisional) provisional.push(this as Memo<unknown>);
  }
}

/** One memo for each key that is asked for. */
export class MemoMap<T> {
  private readonly memos = new Map<string, Memo<T>>();

  constructor(
    private readonly compute: (key: string) => T,
    private readonly same?: (a: T, b: T) => boolean,
  ) {}

  get(key: string): T {
    return this.memo(key).get();
  }

  memo(key: string): Memo<T> {
    let memo = this.memos.get(key);
    if (!memo) this.memos.set(key, (memo = new Memo(() => this.compute(key), this.same)));
    return memo;
  }

  entries(): Iterable<[string, Memo<T>]> {
    return this.memos;
  }

  has(key: string): boolean {
    return this.memos.has(key);
  }

  invalidate(key: string): void {
    this.memos.get(key)?.invalidate();
  }

  invalidateWhere(matches: (key: string) => boolean): void {
    for (const [key, memo] of this.memos) if (matches(key)) memo.invalidate();
  }
}

/** Gives `compute` one memo for each object that it is called with. The memo is freed with the object. */
export function memoize<Owner extends object, T>(compute: (owner: Owner) => T): (owner: Owner) => T {
  const memos = new WeakMap<Owner, Memo<T>>();
  return (owner) => {
    let memo = memos.get(owner);
    if (!memo) memos.set(owner, (memo = new Memo(() => compute(owner))));
    return memo.get();
  };
}

/** For values that are large and quick to make again: only those last used are kept. */
export class RecentMemoMap<T> {
  private readonly memos = new Map<string, Memo<T>>();
  private readonly recent = new Set<Memo<T>>();

  constructor(
    private readonly compute: (key: string) => T,
    private readonly capacity: number,
  ) {}

  get(key: string): T {
    const memo = this.memos.get(key) ?? this.add(key);
    const value = memo.get();
    this.touch(memo);
    return value;
  }

  private add(key: string): Memo<T> {
    // A reader that checks whether it has changed also computes it.
    const memo: Memo<T> = new Memo(() => {
      const value = this.compute(key);
      this.touch(memo);
      return value;
    });
    this.memos.set(key, memo);
    return memo;
  }

  private touch(memo: Memo<T>): void {
    this.recent.delete(memo);
    for (const oldest of this.recent) {
      if (this.recent.size < this.capacity) break;
      this.recent.delete(oldest);
      oldest.release();
    }
    this.recent.add(memo);
  }
}

/**
 * Memos for results whose inputs have to be awaited, which a `Memo` cannot track. In each revision the
 * inputs are read once, and the result is computed again only if one of them is another object.
 * So whatever `read` depends on must be held in a memo.
 */
export class AsyncMemoMap<T> {
  private readonly entries = new Map<string, AsyncEntry<T>>();

  /** @param options `capacity` keeps only the results last used. */
  constructor(private readonly options: { same?(a: T, b: T): boolean; capacity?: number } = {}) {}

  /** @param subject A request that an edit has overtaken may still pass an older object with the same id. */
  async get<const Inputs extends readonly unknown[]>(
    subject: { id: string },
    read: () => Promise<Inputs>,
    compute: (inputs: Inputs) => T | Promise<T>,
  ): Promise<T> {
    const { entries } = this;
    const key = subject.id;
    const { same, capacity } = this.options;
    let entry = entries.get(key);
    if (entry?.checkedAt !== revision || entry.subject !== subject) {
      // An edit may come while this waits, so the result is stamped with the revision that it started in.
      const checkedAt = revision;
      const update = async (): Promise<{ inputs: Inputs; value: T }> => {
        const inputs = await read();
        const last = entries.get(key);
        if (!last || !sameItems(last.inputs, inputs)) return { inputs, value: await compute(inputs) };
        markVolatile();
        return { inputs, value: last.value };
      };
      const trace = awaitedReads && (await traced(update));
      const { inputs, value } = trace ? trace.get() : await update();
      const kept = entries.get(key);
      const isSame = kept && (kept.value === value || same?.(kept.value, value));
      entries.set(key, (entry = { subject, inputs, value: isSame ? kept.value : value, checkedAt, trace }));
    } else if (awaitedReads) (entry.trace ?? VOLATILE).get();
    if (capacity !== undefined) {
      entries.delete(key);
      for (const oldest of entries.keys()) if (entries.size >= capacity) entries.delete(oldest);
      entries.set(key, entry);
    }
    return entry.value;
  }
}

interface AsyncEntry<T> {
  subject: object;
  inputs: readonly unknown[];
  value: T;
  checkedAt: number;
  /** What it read, if it was computed inside `traced`. */
  trace?: Memo<unknown>;
}

/**
 * Notes the memos that `work` reads, across its awaits. It is for a process that does one thing at a time:
 * if two traces overlap, neither knows which reads were its own, and all that are open become volatile.
 */
export async function traced<T>(work: () => Promise<T>): Promise<Memo<T>> {
  const startedAt = revision;
  const own = (awaitedReads = new Set<Memo<unknown>>());
  traces.push(own);
  let value: T;
  try {
    value = await work();
  } finally {
    if (traces.at(-1) !== own) for (const open of traces) open.add(VOLATILE);
    traces.splice(traces.indexOf(own), 1);
    awaitedReads = traces.at(-1);
  }
  return Memo.of(value, [...own], startedAt);
}

/** The memo being computed does not come to depend on what `work` reads. */
export function untracked<T>(work: () => T): T {
  const outer = reads;
  reads = new Set();
  try {
    return work();
  } finally {
    reads = outer;
  }
}

/** Keeps the result being computed, and its readers, off the disk: it rests on the clock, chance or a secret. */
export function markVolatile(): void {
  VOLATILE.get();
}

/** Whether this memo's own computation called `markVolatile`. */
export function isVolatile<T>(memo: Memo<T>): boolean {
  return memo.knownSources?.includes(VOLATILE) ?? true;
}

/** It goes up whenever any input changes. */
export function currentRevision(): number {
  return revision;
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

/** How many memos are being updated, and how many were ever computed. It tells a caller's own work from theirs. */
export function memoActivity(): { depth: number; updates: number } {
  return { depth: stack.length, updates };
}

/** True for a cancellation. Code that catches every error must throw these on. */
export function isCancellation(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}

function isTransient(error: unknown): boolean {
  return isCancellation(error) || (error instanceof RangeError && error.message.includes('call stack'));
}

/** Memos inside one another on the call stack. It leaves most of the stack to the innermost render. */
const MAX_NESTING = 100;
const TOO_DEEP = new DOMException('The chain of memos is too deep for the call stack.', 'AbortError');

let revision = 0;
let updates = 0;
/** The only input that has changed since a revision. While one file is typed in, most memos skip their check. */
let lastEdited: { memo: object; since: number } | undefined;
let reads: Set<Memo<unknown>> | undefined;
/** The reads of each open `traced`, and of the innermost. */
const traces: Set<Memo<unknown>>[] = [];
let awaitedReads: Set<Memo<unknown>> | undefined;
const VOLATILE = new Memo<unknown>(() => undefined);
/** The memos being updated, outermost first. Those below `stackBase` were unwound, and wait to start again. */
const stack: Memo<unknown>[] = [];
let stackBase = 0;
let isUnwinding = false;
const provisional: Memo<unknown>[] = [];
