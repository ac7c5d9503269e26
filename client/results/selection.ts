export interface Offsets {
  start: number;
  end: number;
}

/** As the editor reports it. */
export interface TextChange {
  rangeOffset: number;
  rangeLength: number;
  text: string;
}

/** Where a selection or a cursor is after a change. Undefined when the change cut across one of its ends. */
export function afterChange({ start, end }: Offsets, change: TextChange): Offsets | undefined {
  const { rangeOffset: from, rangeLength, text } = change;
  const to = from + rangeLength;
  const growth = text.length - rangeLength;
  // Typing at the end of a selection continues it, but a new line there starts something else.
  if (from > end || (from === end && (rangeLength > 0 || /^\r?\n/.test(text)))) return { start, end };
  if (start < end && from >= start && to <= end) return { start, end: end + growth };
  return to <= start ? { start: start + growth, end: end + growth } : undefined;
}

/** The place of `part`, if the text holds it exactly once. */
export function onlyOccurrence(text: string, part: string): Offsets | undefined {
  const start = text.indexOf(part);
  return start >= 0 && start === text.lastIndexOf(part) ? { start, end: start + part.length } : undefined;
}
