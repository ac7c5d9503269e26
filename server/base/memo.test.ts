import { expect, test } from 'vitest';
import { Memo, RecentMemoMap } from './memo';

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
