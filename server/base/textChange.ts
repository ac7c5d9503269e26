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
