export type JinjaErrorKind =
  'syntax' | 'undefined' | 'type' | 'value' | 'security' | 'limit' | 'unsupported' | 'raised';

/** Offsets into a file's text as it was given, in UTF-16 code units. */
export interface Range {
  start: number;
  end: number;
}

export interface ErrorFrame extends Range {
  file: string;
}

/** Every fault of a template. Anything else that is thrown belongs to the host and passes through. */
export class JinjaError extends Error {
  /** Innermost first: one for each template or macro that the error left. */
  readonly frames: ErrorFrame[] = [];

  constructor(
    readonly kind: JinjaErrorKind,
    message: string,
  ) {
    super(message);
    this.name = 'JinjaError';
  }

  /** A copy with one more frame. A cached error is thrown into many renders, so it must not change. */
  withFrame(frame: ErrorFrame): this {
    return Object.create(this, { frames: { value: [...this.frames, frame] } }) as this;
  }
}

export function typeError(message: string): JinjaError {
  return new JinjaError('type', message);
}

export function valueError(message: string): JinjaError {
  return new JinjaError('value', message);
}

/** Ends the lookup of an attribute: `names` are those that Python's object has and ours lacks. */
export function refuseMember(owner: string, names: readonly string[], name: string): undefined {
  if (names.includes(name)) throw unsupported(`${owner}.${name}`);
  return undefined;
}

export function unsupported(construct: string): JinjaError {
  return new JinjaError('unsupported', `Headwater does not support ${construct}`);
}
