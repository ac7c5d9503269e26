/** Replaces the text between two offsets. */
export interface TextChange {
  start: number;
  end: number;
  text: string;
}

/** The changes must be in order, and must not overlap. */
export function applyChanges(text: string, changes: readonly TextChange[]): string {
  const parts = changes.map(
    ({ start, text: added }, index) => text.slice(changes[index - 1]?.end ?? 0, start) + added,
  );
  return parts.join('') + text.slice(changes.at(-1)?.end);
}

/** One change, without the lines that both texts start and end with, so that markers there stay put. */
export function difference(before: string, after: string): TextChange[] {
  if (before === after) return [];
  const [old, made] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const most = Math.min(old.length, made.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === made[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === made.at(-1 - tail)) tail++;
  const start = old.slice(0, head).join('').length;
  const kept = old.slice(old.length - tail).join('').length;
  return [{ start, end: before.length - kept, text: after.slice(start, after.length - kept) }];
}
