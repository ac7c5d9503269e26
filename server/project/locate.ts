import { EVENT_ID, getScalarValue, parseEvents, type Event } from 'js-yaml';
import type { Files } from '../base/files';
import { MemoMap } from '../base/memo';
import { startOf } from './problems';
import type { Place, Span, YamlPlace } from './types';

export function below(place: YamlPlace, ...steps: (string | number)[]): YamlPlace {
  return { file: place.file, path: place.path.concat(steps) };
}

/** Finds the offsets of YAML entries, which the index does not keep. */
export class Locator {
  private readonly outlines = new MemoMap((file) => outlineOf(this.files.read(file) ?? ''));

  constructor(private readonly files: Files) {}

  /** A key for an entry of a mapping; for an item of a list, its name. A missing step stops short. */
  locate(place: Place): Span {
    if (!('path' in place)) return place;
    let outline = this.outlines.get(place.file);
    for (const step of place.path) {
      const next = outline?.children?.get(step);
      if (!next) break;
      outline = next;
    }
    return outline ? { file: place.file, start: outline.start, end: outline.end } : startOf(place.file);
  }
}

interface Outline {
  start: number;
  end: number;
  text?: string;
  children?: Map<string | number, Outline>;
  /** For an entry of a mapping, whose own span is that of its key. */
  value?: Outline;
}

function outlineOf(source: string): Outline | undefined {
  let events: Event[];
  try {
    events = parseEvents(source, {});
  } catch {
    return undefined;
  }
  let next = 1;
  const atEnd = (): boolean => (events[next]?.type ?? EVENT_ID.POP) === EVENT_ID.POP;
  const read = (): Outline => {
    const event = events[next++];
    if (event?.type === EVENT_ID.SCALAR) {
      const [start, end] = [Math.max(event.valueStart, 0), Math.max(event.valueEnd, 0)];
      return { start, end, text: getScalarValue(source, event) };
    }
    if (event?.type === EVENT_ID.ALIAS) return { start: event.anchorStart, end: event.anchorEnd };
    if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) return { start: 0, end: 0 };
    const children = new Map<string | number, Outline>();
    while (!atEnd()) {
      const item = read();
      if (event.type === EVENT_ID.SEQUENCE) children.set(children.size, item);
      else {
        const value = read();
        children.set(item.text ?? '', { start: item.start, end: item.end, children: value.children, value });
      }
    }
    next++;
    const [first = { start: event.start, end: event.start }] = children.values();
    const { start, end } = children.get('name')?.value ?? first;
    return { start, end, children };
  };
  return read();
}
