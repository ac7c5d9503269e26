/**
 * A lazily computed value that remembers which other memos it read, and is computed again only
 * when one of them has changed. A result that is `same` as the last leaves its readers valid.
 */
export class Memo<T> {
  private value!: T;
  private sources: readonly Memo<unknown>[] | undefined;
  private checkedAt = -1;
  private changedAt = -1;
  private isReleased = false;
  /** As of `checkedAt`: whether it may depend on `edited`. */
  private readsEdited = true;
  private readonly same: (a: unknown, b: unknown) => boolean;

  constructor(
    private readonly compute: () => T,
    same: (a: T, b: T) => boolean = Object.is,
  ) {
    this.same = same as (a: unknown, b: unknown) => boolean;
  }

  get(): T {
    // Noted first, so that a reader that catches a failure here still hears of the repair.
    reads?.add(this);
    this.refresh();
    if (this.isReleased) this.recompute({ isUnchanged: true });
    return this.value;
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
    if (edited?.memo !== this) edited = { memo: this, since: revision };
  }

  private refresh(): void {
    if (this.checkedAt === revision) return;
    const isAside = this.sources && !this.readsEdited && this.checkedAt >= (edited?.since ?? 0);
    if (!isAside) {
      if (!this.sources || this.sources.some((source) => source.changedSince(this.checkedAt))) {
        this.recompute();
      }
      // A source with none of its own has failed, and what it read is not known.
      this.readsEdited =
        this === edited?.memo || this.sources!.some((source) => source.readsEdited || !source.sources);
    }
    this.checkedAt = revision;
  }

  changedSince(time: number): boolean {
    this.refresh();
    return this.changedAt > time;
  }

  private recompute({ isUnchanged = false } = {}): void {
    const outer = reads;
    const own = (reads = new Set());
    this.sources = undefined;
    try {
      const value = this.compute();
      if (this.changedAt < 0 || this.isReleased || !this.same(this.value, value)) {
        this.value = value;
        if (!isUnchanged) this.changedAt = revision;
      }
      this.isReleased = false;
      this.sources = [...own];
    } finally {
      reads = outer;
    }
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
    let memo = this.memos.get(key);
    if (!memo) this.memos.set(key, (memo = new Memo(() => this.compute(key), this.same)));
    return memo.get();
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

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}

let revision = 0;
/** The only input that has changed since a revision. While one file is typed in, most memos skip their check. */
let edited: { memo: object; since: number } | undefined;
let reads: Set<Memo<unknown>> | undefined;
