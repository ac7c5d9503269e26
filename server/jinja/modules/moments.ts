/** Python's date, time and datetime, which share nearly all of their behaviour. */
import { refuseMember, typeError, valueError } from '../errors';
import { Tuple } from '../python/collections';
import {
  bind,
  boundMethod,
  expectInteger,
  expectText,
  given,
  methodTable,
  notSupported,
  type Bound,
} from '../python/functions';
import { divideIntegers, floorDivide } from '../python/numbers';
import type { Kwargs, Value } from '../values';
import {
  DATE_FIELDS,
  DAY,
  EPOCH_ORDINAL,
  formatOffset,
  fromFields,
  isoWeek,
  padded,
  remainder,
  SECOND,
  startOfDay,
  TIME_FIELDS,
  toFields,
  weekday,
  type FieldName,
  type Fields,
} from './calendar';
import { strftime } from './strftime';
import { expectZone, OffsetZone, RegionZone, savingOf, Zoned, type TimeZone } from './time-zone';
import { TimeDelta } from './timedelta';
import { ZoneRules } from './zone-rules';

export type MomentKind = 'date' | 'time' | 'datetime';

const FIELD_NAMES: Record<MomentKind, readonly FieldName[]> = {
  date: DATE_FIELDS,
  time: TIME_FIELDS,
  datetime: [...DATE_FIELDS, ...TIME_FIELDS],
};

const OF_ANY_CLASS = ['fromisoformat', 'max', 'min', 'resolution'];
const OF_DATES = [...OF_ANY_CLASS, 'fromisocalendar', 'fromordinal', 'fromtimestamp', 'today'];
/** Most of these are written for the class, and Python also gives them through an instance. */
const UNWRITTEN: Record<MomentKind, readonly string[]> = {
  date: OF_DATES,
  time: [...OF_ANY_CLASS, 'fold'],
  datetime: [...OF_DATES, 'fold', 'combine', 'now', 'strptime', 'utcfromtimestamp', 'utcnow'],
};

/** How much of `HH:MM:SS.ffffff` each `timespec` keeps. */
const TIME_LENGTHS = new Map([
  ['hours', 2],
  ['minutes', 5],
  ['seconds', 8],
  ['milliseconds', 12],
  ['microseconds', 15],
]);
/** The day on which `strftime` puts a time. */
const FIRST_OF_1900 = fromFields({ year: 1900 });

export class Moment extends Zoned {
  readonly typeName: string;
  readonly reading: bigint;
  readonly zone: TimeZone | null;
  readonly fields: Fields;

  /** A date keeps only the day of `reading`, and a time only the rest. */
  constructor(
    readonly kind: MomentKind,
    reading: bigint,
    zone: TimeZone | null = null,
  ) {
    super();
    this.typeName = `datetime.${kind}`;
    this.reading =
      kind === 'date' ? startOfDay(reading) : kind === 'time' ? remainder(reading, DAY) : reading;
    this.zone = kind === 'date' ? null : zone;
    this.fields = toFields(this.reading);
  }

  /** The constructor as templates call it, or with `base` its `replace` method. */
  static construct(kind: MomentKind, args: Value[], kwargs: Kwargs, base?: Moment): Moment {
    const names = FIELD_NAMES[kind];
    const parameters = names.map((name, index) =>
      base || kind === 'time' || index >= DATE_FIELDS.length ? `${name}?` : name,
    );
    const bound = bind(kind, kind === 'date' ? parameters : [...parameters, 'tzinfo?'], args, kwargs);
    const fields: Partial<Fields> = { ...base?.fields };
    names.forEach((name, index) => {
      if (bound[index] !== undefined) fields[name] = expectInteger(bound[index]);
    });
    const zone = bound[names.length];
    return new Moment(kind, fromFields(fields), zone === undefined ? base?.zone : expectZone(zone));
  }

  /** Without a zone, what the machine's clock reads at that instant. */
  static at(instant: bigint, zone: TimeZone | null): Moment {
    const current = zone?.at(instant) ?? null;
    return new Moment(
      'datetime',
      instant + (current?.offset ?? ZoneRules.named().offsetAt(instant)),
      current,
    );
  }

  instant(): bigint {
    if (this.zone) return this.reading - this.zone.offset;
    const local = ZoneRules.named();
    return this.reading - local.offsetAt(local.instantFor(this.reading, true));
  }

  withZone(zone: TimeZone): Moment {
    return new Moment(this.kind, this.reading, zone);
  }

  inZone(zone: TimeZone): Moment {
    return Moment.at(this.instant(), zone);
  }

  isoformat(separator: string, timespec = 'auto'): string {
    const { year, month, day, hour, minute, second, microsecond } = this.fields;
    const date = `${padded(year, 4)}-${padded(month)}-${padded(day)}`;
    if (this.kind === 'date') return date;
    const length = TIME_LENGTHS.get(
      timespec === 'auto' ? (microsecond ? 'microseconds' : 'seconds') : timespec,
    );
    if (!length) throw valueError('Unknown timespec value');
    const clock = `${padded(hour)}:${padded(minute)}:${padded(second)}.${padded(microsecond, 6)}`.slice(
      0,
      length,
    );
    return (
      (this.kind === 'time' ? '' : date + separator) +
      clock +
      (this.zone ? formatOffset(this.zone.offset, ':') : '')
    );
  }

  override getAttr(name: string): Value | undefined {
    const field = FIELD_NAMES[this.kind].find((candidate) => candidate === name);
    if (field) return BigInt(this.fields[field]);
    if (name === 'tzinfo' && this.kind !== 'date') return this.zone;
    return (
      boundMethod(METHODS[this.kind], this, name) ?? refuseMember(this.typeName, UNWRITTEN[this.kind], name)
    );
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (this.kind === 'time' || !(operator === '+' || (operator === '-' && !reflected))) return undefined;
    if (other instanceof TimeDelta) {
      const amount = this.kind === 'date' ? startOfDay(other.microseconds) : other.microseconds;
      return new Moment(this.kind, this.reading + (operator === '+' ? amount : -amount), this.zone);
    }
    const distance = operator === '-' ? this.distanceFrom(other) : undefined;
    return distance === undefined ? undefined : new TimeDelta(distance);
  }

  override equals(other: Value): boolean {
    return other instanceof Moment && other.hashKey() === this.hashKey();
  }

  override compare(other: Value): number | undefined {
    const distance = this.distanceFrom(other);
    return distance === undefined ? undefined : Number(distance);
  }

  override hashKey(): string {
    return this.zone ? `${this.kind} at ${this.instant()}` : `${this.kind} ${this.reading}`;
  }

  override format(format: string): string {
    return strftime(format, this.reading + (this.kind === 'time' ? FIRST_OF_1900 : 0n), this.zone);
  }

  override str(): string {
    return this.isoformat(' ');
  }

  override repr(): string {
    const { second, microsecond } = this.fields;
    const names = FIELD_NAMES[this.kind].filter((name) =>
      name === 'microsecond' ? microsecond : name !== 'second' || second || microsecond,
    );
    const zone = this.zone ? `, tzinfo=${this.zone.repr?.()}` : '';
    return `${this.typeName}(${names.map((name) => this.fields[name]).join(', ')}${zone})`;
  }

  private distanceFrom(other: Value): bigint | undefined {
    if (!(other instanceof Moment) || other.kind !== this.kind) return undefined;
    if (!this.zone !== !other.zone) throw typeError("can't mix offset-naive and offset-aware datetimes");
    return this.zone ? this.instant() - other.instant() : this.reading - other.reading;
  }
}

class IsoCalendarDate extends Tuple {
  override getAttr(name: string): Value | undefined {
    return this.items[['year', 'week', 'weekday'].indexOf(name)];
  }

  override repr(): string {
    const [year, week, day] = this.items;
    return `datetime.IsoCalendarDate(year=${year}, week=${week}, weekday=${day})`;
  }
}

const COMMON_METHODS = methodTable<Moment>({
  'strftime(format)': (moment, [format]) => moment.format(expectText(format)),
  'replace(*)': (moment, args, kwargs) => Moment.construct(moment.kind, given(args), kwargs, moment),
});

const DATE_METHODS = methodTable<Moment>({
  'isoformat()': (date) => date.str(),
  'weekday()': ({ reading }) => BigInt(weekday(reading)),
  'isoweekday()': ({ reading }) => BigInt(weekday(reading) + 1),
  'toordinal()': ({ reading }) => floorDivide(reading, DAY) + EPOCH_ORDINAL,
  'isocalendar()': ({ reading }) => {
    const { year, week } = isoWeek(reading);
    return new IsoCalendarDate([year, week, weekday(reading) + 1].map(BigInt));
  },
  'ctime()': (date) => date.format('%c'),
  'timetuple()': notSupported('timetuple'),
});

const TIME_METHODS = methodTable<Moment>({
  'isoformat(timespec?)': (time, args) => isoformat(time, [undefined, ...args]),
  'utcoffset()': ({ zone }) => zone && new TimeDelta(zone.offset),
  'dst()': ({ zone }) => savingOf(zone),
  'tzname()': ({ zone }) => zone?.abbreviation() ?? null,
});

const DATETIME_METHODS = methodTable<Moment>({
  'isoformat(sep?, timespec?)': isoformat,
  'date()': ({ reading }) => new Moment('date', reading),
  'time()': ({ reading }) => new Moment('time', reading),
  'timetz()': ({ reading, zone }) =>
    zone instanceof RegionZone ? notSupported('timetz in a named zone')() : new Moment('time', reading, zone),
  'timestamp()': (moment) => divideIntegers(moment.instant(), SECOND),
  'astimezone(tz?)': (moment, [zone]) =>
    moment.inZone(expectZone(zone) ?? new OffsetZone(ZoneRules.named().offsetAt(moment.instant()))),
  'utctimetuple()': notSupported('utctimetuple'),
});

const METHODS = {
  date: new Map([...COMMON_METHODS, ...DATE_METHODS]),
  time: new Map([...COMMON_METHODS, ...TIME_METHODS]),
  datetime: new Map([...COMMON_METHODS, ...DATE_METHODS, ...TIME_METHODS, ...DATETIME_METHODS]),
};

function isoformat(moment: Moment, [separator = 'T', timespec = 'auto']: Bound): string {
  return moment.isoformat(expectText(separator), expectText(timespec));
}
