/** `modules.datetime` and `modules.pytz`. */
import { reportVolatile } from '../limits';
import { refuseMember, typeError, valueError } from '../errors';
import { currentRun } from '../evaluate/run';
import { Dict } from '../python/collections';
import { bind, Builtin, expectInteger, expectText, functionTable, notSupported } from '../python/functions';
import { call, typeName } from '../python/protocols';
import type { Kwargs, Value } from '../values';
import { DAY, EPOCH_ORDINAL, fromFields, fromIsoWeek, remainder, SECOND, startOfDay } from './calendar';
import { missingMembers } from './missing';
import { Moment, type MomentKind } from './moments';
import { invalidIso, parseIsoDateTime, parseIsoTime, strptime } from './time-parsing';
import { expectZone, FixedZone, RegionZone, UTC } from './time-zone';
import { TimeDelta, TIMEDELTA_UNITS } from './timedelta';
import { ZoneRules } from './zone-rules';

/** A datetime in `pytz.utc`, such as dbt's `run_started_at`. */
export function utcDateTime(milliseconds: number): Value {
  return Moment.at(BigInt(Math.round(milliseconds * 1000)), UTC);
}

/** These three are `fromisoformat`, and throw a JinjaError of kind `value` for other text. */
export function dateFromIso(text: string): Value {
  const { reading, hasTime } = parseIsoDateTime(text);
  if (hasTime) throw invalidIso(text);
  return new Moment('date', reading);
}

export function timeFromIso(text: string): Value {
  const { reading, zone } = parseIsoTime(text);
  return new Moment('time', reading, zone);
}

export function dateTimeFromIso(text: string): Value {
  const { reading, zone } = parseIsoDateTime(text);
  return new Moment('datetime', reading, zone);
}

class PyClass extends Builtin {
  constructor(
    name: string,
    construct: (args: Value[], kwargs: Kwargs) => Value,
    private readonly attribute: (name: string) => Value | undefined = () => undefined,
  ) {
    super(name, construct);
  }

  override getAttr(name: string): Value | undefined {
    return this.attribute(name);
  }

  override repr(): string {
    return `<class 'datetime.${this.name}'>`;
  }
}

const FIRST_DAY = fromFields({ year: 1 });
const LAST_MOMENT = fromFields({ year: 9999, month: 12, day: 31 }) + DAY - 1n;
const TIMEDELTA_PARAMETERS = Object.keys(TIMEDELTA_UNITS).map((unit) => `${unit}?`);

export const DATETIME_MODULE = Dict.of({
  date: momentClass('date', [
    ...calendarConstructors('date'),
    ...functionTable({ 'fromisoformat(date_string)': ([text]) => dateFromIso(expectText(text)) }),
  ]),
  datetime: momentClass('datetime', [
    ...calendarConstructors('datetime'),
    ...functionTable({
      'now(tz?)': ([zone]) => Moment.at(now(), expectZone(zone)),
      'utcnow()': () => new Moment('datetime', now()),
      'fromtimestamp(timestamp, tz?)': ([seconds, zone]) => Moment.at(toInstant(seconds), expectZone(zone)),
      'utcfromtimestamp(timestamp)': ([seconds]) => new Moment('datetime', toInstant(seconds)),
      'fromisoformat(date_string)': ([text]) => dateTimeFromIso(expectText(text)),
      'strptime(date_string, format)': ([text, format]) => {
        const { reading, zone } = strptime(expectText(text), expectText(format));
        return new Moment('datetime', reading, zone);
      },
      'combine(date, time, tzinfo?)': ([date, time, zone]) => {
        if (!(
          date instanceof Moment &&
          date.kind !== 'time' &&
          time instanceof Moment &&
          time.kind === 'time'
        )) {
          throw typeError('combine() takes a date and a time');
        }
        return new Moment(
          'datetime',
          startOfDay(date.reading) + remainder(time.reading, DAY),
          zone === undefined ? time.zone : expectZone(zone),
        );
      },
    }),
  ]),
  time: momentClass('time', [
    ...functionTable({ 'fromisoformat(time_string)': ([text]) => timeFromIso(expectText(text)) }),
  ]),
  timedelta: new PyClass(
    'timedelta',
    (args, kwargs) => TimeDelta.of(bind('timedelta', TIMEDELTA_PARAMETERS, args, kwargs)),
    (name) => {
      const size = new Map([
        ['min', -999_999_999n * DAY],
        ['max', 1_000_000_000n * DAY - 1n],
        ['resolution', 1n],
      ]).get(name);
      return size === undefined
        ? refuseMember('timedelta', ['days', 'seconds', 'microseconds', 'total_seconds'], name)
        : new TimeDelta(size);
    },
  ),
  tzinfo: new PyClass('tzinfo', notSupported('making a tzinfo; use modules.pytz'), (name) =>
    refuseMember('tzinfo', ['dst', 'fromutc', 'tzname', 'utcoffset'], name),
  ),
});

export const PYTZ_MODULE = new Dict([
  ['utc', UTC],
  ...functionTable({
    'timezone(zone)': ([name]) =>
      expectText(name).toUpperCase() === 'UTC' ? UTC : new RegionZone(ZoneRules.named(expectText(name))),
    'FixedOffset(offset)': ([offset]) => {
      const minutes = expectInteger(offset);
      if (Math.abs(minutes) >= 24 * 60) throw valueError('absolute offset is too large');
      return minutes === 0 ? UTC : new FixedZone(BigInt(minutes * 60) * SECOND);
    },
  }),
  ...missingMembers(
    'pytz',
    `country_timezones country_names all_timezones all_timezones_set common_timezones common_timezones_set
    AmbiguousTimeError InvalidTimeError NonExistentTimeError UnknownTimeZoneError BaseTzInfo`,
  ),
]);

function now(): bigint {
  reportVolatile();
  return BigInt(Math.round((currentRun()?.now ?? Date.now()) * 1000));
}

function toInstant(seconds: Value | undefined): bigint {
  return TimeDelta.of([0n, seconds]).microseconds;
}

function calendarConstructors(kind: MomentKind): Map<string, Value> {
  return functionTable({
    'today()': () => new Moment(kind, Moment.at(now(), null).reading),
    'fromtimestamp(timestamp)': ([seconds]) => new Moment(kind, Moment.at(toInstant(seconds), null).reading),
    'fromordinal(ordinal)': ([ordinal]) =>
      new Moment(kind, (BigInt(expectInteger(ordinal)) - EPOCH_ORDINAL) * DAY),
    'fromisocalendar(year, week, day)': ([year, week, day]) =>
      new Moment(kind, fromIsoWeek(expectInteger(year), expectInteger(week), expectInteger(day))),
  });
}

function momentClass(kind: MomentKind, functions: [string, Value][]): PyClass {
  const first = new Moment(kind, FIRST_DAY);
  const members = new Map<string, Value>([
    ...functions,
    ['min', first],
    ['max', new Moment(kind, LAST_MOMENT)],
    ['resolution', new TimeDelta(kind === 'date' ? DAY : 1n)],
  ]);
  const construct = (args: Value[], kwargs: Kwargs): Value => Moment.construct(kind, args, kwargs);
  return new PyClass(kind, construct, (name) => {
    const member = members.get(name);
    const ofInstance = member === undefined ? first.getAttr(name) : undefined;
    if (ofInstance === undefined) return member;
    return ofInstance instanceof Builtin ? unbound(name) : notSupported(`'${name}' of the class ${kind}`)();
  });
}

/** A method reached through its class, as in `datetime.strftime(moment, format)`. */
function unbound(name: string): Builtin {
  return new Builtin(name, ([self = null, ...args], kwargs) => {
    if (!(self instanceof Moment))
      throw typeError(`'${name}' does not apply to a '${typeName(self)}' object`);
    return call(self.getAttr(name) ?? null, args, kwargs);
  });
}
