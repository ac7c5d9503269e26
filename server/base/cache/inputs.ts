import { createHash } from 'node:crypto';
import { type Memo, MemoMap, untracked } from '../memo';

interface InputKind {
  memos(): MemoMap<unknown>;
  describe(value: unknown, key: string): string | undefined;
}

/**
 * The memos that another process can find again by name, as in `file /a/b.sql`. A stored result lists those
 * that it rests on, with their digests. Whatever is changed from outside the memos must be among them.
 */
export class Inputs {
  private readonly kinds = new Map<string, InputKind>();
  private readonly digests = new MemoMap((name) => {
    const kind = this.kinds.get(name.slice(0, name.indexOf(' ')));
    if (!kind) return undefined;
    const key = name.slice(name.indexOf(' ') + 1);
    const value = kind.memos().get(key);
    const text = untracked(() => kind.describe(value, key));
    return text === undefined ? undefined : text === NOTHING ? '' : digestOf(text);
  });

  /** @param describe Gives all that a reader can learn from a value, or undefined if it may not be stored. */
  add<T>(
    kind: string,
    memos: () => MemoMap<T>,
    describe: (value: T, key: string) => string | undefined = (value) => JSON.stringify([value]),
  ): void {
    this.kinds.set(kind, { memos, describe } as InputKind);
  }

  digest(name: string): string | undefined {
    return this.digests.get(name);
  }

  digestMemo(name: string): Memo<string | undefined> {
    return this.digests.memo(name);
  }

  /** The name of each input that has been read so far. */
  *names(): Generator<[Memo<unknown>, string]> {
    for (const [kind, { memos }] of this.kinds)
      for (const [key, memo] of memos().entries()) yield [memo, `${kind} ${key}`];
  }
}

/** The inputs and their digests, then the groups, each of which lists inputs (as `~index`) and earlier groups. */
export interface InputGraph {
  inputs: [name: string, digest: string][];
  groups: number[][];
}

/** Copies the part of the memos' graph that lies between some results and their inputs. */
export class InputGraphWriter {
  readonly graph: InputGraph = { inputs: [], groups: [[]] };
  private readonly storable = new Map<Memo<unknown>, boolean>();
  private readonly ids = new Map<Memo<unknown>, number>();
  private readonly groupIds = new Map([['', NO_INPUTS]]);

  /** @param scope The memo that the whole file is valid for, so that nothing below it is recorded. */
  constructor(
    private readonly inputs: Inputs,
    private readonly names: ReadonlyMap<Memo<unknown>, string>,
    scope: Memo<unknown>,
    private readonly holdsSecret: (text: string) => boolean,
  ) {
    this.storable.set(scope, true);
    this.ids.set(scope, NO_INPUTS);
  }

  /** The id of all that a memo rests on. Undefined if any of it may not be stored, and then nothing is added. */
  add(result: Memo<unknown>): number | undefined {
    const isStorable = this.fold(result, this.storable, (memo, sources) => {
      const name = this.names.get(memo);
      if (name === undefined) return memo.knownSources !== undefined && sources.every(Boolean);
      return this.inputs.digest(name) !== undefined && !this.holdsSecret(name);
    });
    return isStorable ? this.fold(result, this.ids, (memo, ids) => this.idOf(memo, ids)) : undefined;
  }

  private idOf(memo: Memo<unknown>, sourceIds: number[]): number {
    const { inputs, groups } = this.graph;
    const name = this.names.get(memo);
    if (name !== undefined) return ~(inputs.push([name, this.inputs.digest(name) as string]) - 1);
    const members = [...new Set(sourceIds)].filter((id) => id !== NO_INPUTS);
    if (members.length === 1) return members[0] as number;
    const key = members.join();
    if (!this.groupIds.has(key)) this.groupIds.set(key, groups.push(members) - 1);
    return this.groupIds.get(key) as number;
  }

  /** Combines from the inputs up, with a stack of its own, as a chain of memos may be of any length. */
  private fold<T>(
    root: Memo<unknown>,
    done: Map<Memo<unknown>, T>,
    combine: (memo: Memo<unknown>, ofSources: T[]) => T,
  ): T {
    const stack = [root];
    for (let memo = stack.at(-1); memo; memo = stack.at(-1)) {
      const sources = done.has(memo) || this.names.has(memo) ? [] : (memo.knownSources ?? []);
      const depth = stack.length;
      for (const source of sources) if (!done.has(source)) stack.push(source);
      if (stack.length > depth) continue;
      stack.pop();
      const ofSources = sources.map((source) => done.get(source) as T);
      if (!done.has(memo)) done.set(memo, combine(memo, ofSources));
    }
    return done.get(root) as T;
  }
}

const NO_INPUTS = 0;
/** The text of an undefined value, which is too common to hash each time. */
const NOTHING = '[null]';

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 22);
}
