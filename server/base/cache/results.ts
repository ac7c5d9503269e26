import { currentRevision, Memo, traced, untracked } from '../memo';
import { Pacer } from '../pacer';
import type { CacheFolder } from './folder';
import { type InputGraph, InputGraphWriter, Inputs } from './inputs';

export interface CacheScope {
  /** What every result depends on, and may read without a memo. */
  memo: Memo<unknown>;
  /** Says all that there is to know of that memo's value. Undefined turns the cache off. */
  key(): string | undefined;
  holdsSecret(text: string): boolean;
}

/** Keeps the results of memos for later processes. Without a folder, they are plain memos. */
export class ResultCache {
  readonly inputs = new Inputs();
  private readonly all = new Map<string, StoredResults<unknown>>();

  constructor(
    readonly folder: CacheFolder | undefined,
    readonly scope: CacheScope,
  ) {}

  /** The values must be JSON data. Callers that give the same name must compute the same values. */
  results<T>(name: string): StoredResults<T> {
    const results = new StoredResults<T>(this, name);
    this.all.set(name, results as StoredResults<unknown>);
    return results;
  }

  /** Works in short slices. An edit meanwhile ends it, and the next call tries again. */
  async save(signal?: AbortSignal): Promise<void> {
    for (const results of this.all.values()) await results.save(new Pacer(signal));
  }
}

interface Result<T> {
  value: T;
  /** It came from the disk, or has been offered to it. */
  isSaved: boolean;
}

/** Fewer new results than this share of all are quicker to compute again than to save. */
const SHARE_WORTH_SAVING = 0.01;

/** The results of one kind, which share a file. */
export class StoredResults<T> {
  private readonly results = new Map<string, Memo<Result<T>>>();
  private loading: { scope: unknown; done: Promise<void> } | undefined;
  private loaded: { scope: unknown; key: string; file: ResultsFile } | undefined;

  constructor(
    private readonly cache: ResultCache,
    private readonly name: string,
  ) {}

  /** Nothing is restored or saved before this, so whoever must not wait for the disk does not call it. */
  load(): Promise<void> {
    const scope = this.cache.scope.memo.get();
    if (!this.loading || this.loading.scope !== scope) this.loading = { scope, done: this.read(scope) };
    return this.loading.done;
  }

  /** Whether the disk has a result whose inputs are as they are now. */
  isStored(key: string): boolean {
    return this.loaded !== undefined && untracked(() => this.file()?.isCurrent(key) ?? false);
  }

  /** @param compute Must get all that it uses, but for the key, by reading memos. */
  get(key: string, compute: (key: string) => T): T {
    let memo = this.results.get(key);
    if (!memo) {
      memo = new Memo(() => this.restore(key) ?? { value: compute(key), isSaved: false });
      this.results.set(key, memo);
    }
    return memo.get().value;
  }

  /** For work that awaits, in a process that does one thing at a time and sees no edits. */
  async getAsync(key: string, compute: () => Promise<T>): Promise<T> {
    if (!this.loaded) return compute();
    let memo = this.results.get(key);
    if (!memo) {
      memo = await traced(async () => this.restore(key) ?? { value: await compute(), isSaved: false });
      this.results.set(key, memo);
    }
    return memo.get().value;
  }

  async save(pacer: Pacer): Promise<void> {
    const { loaded, cache } = this;
    const file = this.file();
    if (!loaded || !file) return;
    const revision = currentRevision();
    const each = async <Item>(items: Iterable<Item>, work: (item: Item) => unknown): Promise<void> => {
      for (const item of items) {
        if (pacer.isDue) await pacer.pause();
        if (currentRevision() === revision) work(item);
      }
    };
    const unsaved: Result<T>[] = [];
    await each(this.results.values(), (memo) => memo.get().isSaved || unsaved.push(memo.get()));
    if (unsaved.length <= file.keys.length * SHARE_WORTH_SAVING) return;

    const memos = new Map(this.results);
    await each(file.keys, (key) => {
      if (memos.has(key) || !this.isStored(key)) return;
      const memo = new Memo(() => this.restore(key) as Result<T>);
      memos.set(key, memo);
      memo.get();
    });
    const names = new Map<Memo<unknown>, string>();
    await each(cache.inputs.names(), ([memo, name]) => names.set(memo, name));
    const writer = new InputGraphWriter(cache.inputs, names, cache.scope.memo, cache.scope.holdsSecret);
    const [results, lines]: [Header['results'], string[]] = [[], []];
    await each(memos, ([key, memo]) => {
      const line = JSON.stringify(memo.get().value);
      const id = cache.scope.holdsSecret(key + line) ? undefined : writer.add(memo as Memo<unknown>);
      if (id === undefined) return;
      results.push([key, id]);
      lines.push(line);
    });
    if (currentRevision() !== revision) return;
    for (const result of unsaved) result.isSaved = true;
    const header: Header = { ...writer.graph, results };
    await cache.folder?.write(loaded.key, [JSON.stringify(header), ...lines].join('\n'));
  }

  private async read(scope: unknown): Promise<void> {
    const { folder, inputs } = this.cache;
    const scopeKey = folder && this.cache.scope.key();
    if (!folder || scopeKey === undefined) return;
    const key = `${this.name} ${scopeKey}`;
    const text = await folder.read(key);
    // The read for a newer scope may have ended first.
    if (this.loading?.scope === scope) this.loaded = { scope, key, file: new ResultsFile(inputs, text) };
  }

  private file(): ResultsFile | undefined {
    return this.loaded?.scope === this.cache.scope.memo.get() ? this.loaded?.file : undefined;
  }

  /** The reader comes to depend on the result's inputs only if they match. */
  private restore(key: string): Result<T> | undefined {
    const file = this.isStored(key) ? this.file() : undefined;
    return file?.isCurrent(key) ? { value: file.value(key) as T, isSaved: true } : undefined;
  }
}

/** The first line of a file. Each result's value follows on a line of its own. */
interface Header extends InputGraph {
  results: [key: string, inputs: number][];
}

class ResultsFile {
  readonly keys: readonly string[];
  private readonly results = new Map<string, { id: number; line: string }>();
  private readonly graph: InputGraph = { inputs: [], groups: [] };
  private readonly matchingGroups: Memo<boolean>[] = [];
  private readonly digests: Memo<string | undefined>[] = [];

  constructor(
    private readonly inputs: Inputs,
    text = '',
  ) {
    const [first = '', ...lines] = text.split('\n');
    if (first) {
      const { results, ...graph } = JSON.parse(first) as Header;
      this.graph = graph;
      this.matchingGroups.length = graph.groups.length;
      this.digests.length = graph.inputs.length;
      results.forEach(([name, id], index) => this.results.set(name, { id, line: lines[index] as string }));
    }
    this.keys = [...this.results.keys()];
  }

  isCurrent(key: string): boolean {
    const result = this.results.get(key);
    return result !== undefined && this.matches(result.id);
  }

  value(key: string): unknown {
    return JSON.parse(this.results.get(key)?.line as string);
  }

  private matches(id: number): boolean {
    const { groups, inputs } = this.graph;
    if (id < 0) {
      const [name, digest] = inputs[~id] as [string, string];
      return (this.digests[~id] ??= this.inputs.digestMemo(name)).get() === digest;
    }
    return (this.matchingGroups[id] ??= new Memo(() =>
      (groups[id] as number[]).every((it) => this.matches(it)),
    )).get();
  }
}
