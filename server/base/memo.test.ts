import { expect, test } from 'vitest';
import { AsyncMemoMap, Memo, MemoMap, RecentMemoMap } from './memo';

test('a value that was let go comes back, and its readers still hear only of real changes', () => {
  const texts = { a: 'one', b: 'two' };
  const files = { a: new Memo(() => texts.a), b: new Memo(() => texts.b) };
  const computed: string[] = [];
  const trees = new RecentMemoMap((key) => {
    computed.push(key);
    return { text: files[key].get() };
  }, 1);
  const reader = new Memo(() => {
    computed.push('reader');
    return trees.get('a').text;
  });

  reader.get();
  trees.get('b');
  expect(trees.get('a')).toEqual({ text: 'one' });
  files.b.invalidate();
  expect(reader.get()).toBe('one');
  expect(computed).toEqual(['reader', 'a', 'b', 'a']);

  trees.get('b');
  texts.a = 'three';
  files.a.invalidate();
  expect(reader.get()).toBe('three');
});

test('while one input is edited again and again, a reader that comes to depend on it follows it', () => {
  const values = { typed: 0, isUsed: false };
  const typed = new Memo(() => values.typed);
  const isUsed = new Memo(() => values.isUsed);
  const inner = new Memo(() => (isUsed.get() ? typed.get() : -1));
  const outer = new Memo(() => inner.get());
  const type = () => {
    values.typed++;
    typed.invalidate();
  };

  type();
  expect(outer.get()).toBe(-1);
  values.isUsed = true;
  isUsed.invalidate();
  type();
  expect(outer.get()).toBe(2);
  type();
  expect(outer.get()).toBe(3);
});

test('a reader that caught a failure hears of the edit that repairs it', () => {
  let text = '{';
  const file = new Memo(() => text);
  const parsed = new Memo(() => JSON.parse(file.get()));
  const reader = new Memo(() => {
    try {
      return parsed.get();
    } catch {
      return 'broken';
    }
  });

  file.invalidate();
  expect(reader.get()).toBe('broken');
  text = '1';
  file.invalidate();
  expect(reader.get()).toBe(1);
});

test('an error is stored with what it read, and a reader that was valid gets to catch it', () => {
  let text = '1';
  let parses = 0;
  const [file, other] = [new Memo(() => text), new Memo(() => 0)];
  const parsed = new Memo(() => (parses++, JSON.parse(file.get())));
  const reader = new Memo(() => orElse(parsed, 'broken'));

  expect(reader.get()).toBe(1);
  text = '{';
  file.invalidate();
  expect(reader.get()).toBe('broken');
  other.invalidate();
  expect(() => parsed.get()).toThrow(SyntaxError);
  expect(parses).toBe(2);
  text = '1';
  file.invalidate();
  expect(reader.get()).toBe(1);
});

const overflow = (): number => overflow() + 1;

test.each([
  ['a cancellation', () => AbortSignal.abort().throwIfAborted()],
  ['a stack overflow', overflow],
])('%s is not stored, even by a reader that caught it', (_, fail) => {
  let fails = true;
  const inner = new Memo(() => (fails ? fail() : 1));
  const catcher = new Memo(() => orElse(inner, 'failed'));
  const outer = new Memo(() => catcher.get());
  expect(outer.get()).toBe('failed');
  fails = false;
  expect(outer.get()).toBe(1);
});

test('a chain longer than the call stack is computed and follows an edit, though its links catch errors', () => {
  let start = 0;
  let computed = 0;
  const input = new Memo(() => start);
  const chain = new MemoMap<number>((key) => {
    computed++;
    return key === '0' ? input.get() : orElse({ get: () => chain.get(String(Number(key) - 1)) }, NaN) + 1;
  });
  expect(chain.get('20000')).toBe(20_000);
  expect(computed).toBeLessThanOrEqual(2 * 20_001);
  start = 5;
  input.invalidate();
  expect(chain.get('20000')).toBe(20_005);
});

test.each([2, 500])('a cycle of %i memos is an error until an edit opens it', (length) => {
  let isClosed = true;
  const closed = new Memo(() => isClosed);
  const ring = new MemoMap<number>((key) =>
    key === '0' && !closed.get() ? 0 : ring.get(String((Number(key) + 1) % length)) + 1,
  );
  expect(() => ring.get('1')).toThrow('depends on itself');
  isClosed = false;
  closed.invalidate();
  expect(ring.get('1')).toBe(length - 1);
});

function orElse(memo, otherwise) {
  try {
    return memo.get();
  } catch {
    return otherwise;
  }
}

test('an awaited result follows its inputs, also when one changes while it is computed', async () => {
  let text = 'one';
  const file = new Memo(() => text);
  const edit = (next) => ((text = next), file.invalidate());
  const lengths = new AsyncMemoMap<{ length: number }>({ same: (a, b) => a.length === b.length });
  const computed: string[] = [];
  const subject = { id: 'a' };
  const get = (meanwhile?) =>
    lengths.get(
      subject,
      async () => [file.get()],
      async ([input]) => {
        computed.push(input);
        meanwhile?.();
        return { length: input.length };
      },
    );
  const first = await get();
  edit('one');
  expect(await get()).toBe(first);
  edit('two');
  expect(await get(() => edit('three'))).toBe(first);
  expect(await get()).toEqual({ length: 5 });
  expect(computed).toEqual(['one', 'two', 'three']);
});
