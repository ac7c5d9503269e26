import type { ResultColumn } from '../../../server/protocol/execute';

/** Picoseconds, the finest precision that a warehouse has. The only numbers are the two infinities. */
type Picoseconds = bigint | number;

/** A date, a timestamp, a time of day or the length of an interval. */
export interface Time {
  /** Since 1970 in UTC. A time with no zone is taken as UTC, so that it is drawn as it is written. */
  absolute: Picoseconds;
  /** The same, with the zone ignored. */
  asWritten: Picoseconds;
  hasZone: boolean;
}

const CLOCK = String.raw`(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?`;
const ERA = String.raw`( \(?BC\)?)?`;
const ZONE = String.raw`Z|[+-]\d\d(?::?\d\d){0,2}|[a-z][\w/+-]*`;
const TIMESTAMP = new RegExp(
  String.raw`^([+-]?\d{4,6})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?${ERA}(?:[ T]${CLOCK} ??(?!BC$)(${ZONE})?)?${ERA}$`,
  'i',
);
const INTERVAL_PART = new RegExp(String.raw`\s*([+-]?)(?:${CLOCK}|(\d+(?:\.\d+)?) ?([a-z]+),?)`, 'giy');

const MILLISECOND = 10n ** 9n;
const SECOND = 1000n * MILLISECOND;
const DAY = 86_400n * SECOND;
/** DuckDB and Postgres both compare intervals as if every month had 30 days. */
const UNITS: [RegExp, bigint][] = [
  [/^(?:y|years?)$/, 360n * DAY],
  [/^mon(?:th)?s?$/, 30n * DAY],
  [/^(?:w|weeks?)$/, 7n * DAY],
  [/^(?:d|days?)$/, DAY],
  [/^(?:h|hours?)$/, 3600n * SECOND],
  [/^(?:m|min(?:ute)?s?)$/, 60n * SECOND],
  [/^(?:s|sec(?:ond)?s?)$/, SECOND],
  [/^(?:ms|milliseconds?)$/, MILLISECOND],
];

const zoneFormats = new Map<string, Intl.DateTimeFormat | undefined>();

/** Undefined for a column that holds no times. */
export function timeReader({ kind, type }: ResultColumn): ((text: string) => Time | undefined) | undefined {
  if (kind === 'date' || kind === 'timestamp') return readTimestamp;
  if (kind === 'time') return readTimeOfDay;
  return kind !== 'nested' && /^interval/i.test(type) ? readInterval : undefined;
}

export function timeOf(column: ResultColumn, text: string): Time | undefined {
  return timeReader(column)?.(text);
}

export function compareTimes(left: Picoseconds, right: Picoseconds): number {
  return Number(left > right) - Number(left < right);
}

/** To a double's precision. NaN for what is no time. */
export function milliseconds(time: Time | undefined): number {
  const at = time?.absolute ?? NaN;
  return typeof at === 'number' ? at : Number(at / MILLISECOND) + Number(at % MILLISECOND) / 1e9;
}

/** A year or a month alone stands for its first moment. */
function readTimestamp(text: string): Time | undefined {
  if (/^[+-]?infinity$/i.test(text)) return withoutZone(text.startsWith('-') ? -Infinity : Infinity);
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [, year, month = '1', day = '1', era, hours = '0', minutes, seconds, zone, lateEra] = match;
  const date = new Date(0);
  date.setUTCFullYear(era || lateEra ? 1 - Number(year) : Number(year), Number(month) - 1, Number(day));
  if (date.getUTCMonth() !== Number(month) - 1 || Number(hours) > 24) return undefined;
  const asWritten = BigInt(date.getTime()) * MILLISECOND + clockLength(hours, minutes, seconds);
  if (!zone) return withoutZone(asWritten);
  const wallClock = Number(asWritten / MILLISECOND);
  // The offset is that of the instant, which the first offset only brings us near to.
  const offset = zoneOffset(zone, wallClock - zoneOffset(zone, wallClock));
  if (Number.isNaN(offset)) return undefined;
  return { absolute: asWritten - BigInt(offset) * MILLISECOND, asWritten, hasZone: true };
}

function readTimeOfDay(text: string): Time | undefined {
  return readTimestamp(`1970-01-01 ${text}`);
}

function readInterval(text: string): Time | undefined {
  // Trino writes `1-2` for years and months and `1 02:00:00` for days, with one sign for both parts.
  const spelled = text
    .replace(/^(-?)(\d+)-(\d+)$/, '$1$2 years $1$3 months')
    .replace(/^(-?)(\d+) (?=\d+:)/, '$1$2 days $1')
    .toLowerCase();
  let length = 0n;
  let end = 0;
  for (const [part, sign, hours, minutes, seconds, amount = '', name = ''] of spelled.matchAll(
    INTERVAL_PART,
  )) {
    const unit = UNITS.find(([pattern]) => pattern.test(name))?.[1];
    if (!hours && !unit) return undefined;
    const size = unit ? times(amount, unit) : clockLength(hours, minutes, seconds);
    length += sign === '-' ? -size : size;
    end += part.length;
  }
  return end > 0 && end === spelled.length ? withoutZone(length) : undefined;
}

function withoutZone(at: Picoseconds): Time {
  return { absolute: at, asWritten: at, hasZone: false };
}

function clockLength(hours = '0', minutes = '0', seconds = '0'): bigint {
  return (BigInt(hours) * 60n + BigInt(minutes)) * 60n * SECOND + times(seconds, SECOND);
}

function times(decimal: string, unit: bigint): bigint {
  const [whole, fraction = ''] = decimal.split('.');
  return (BigInt(`${whole}${fraction}`) * unit) / 10n ** BigInt(fraction.length);
}

/** In milliseconds. NaN for a zone that this browser does not know. */
function zoneOffset(zone: string, time: number): number {
  if (/^(?:Z|UTC)$/i.test(zone)) return 0;
  if (Number.isNaN(new Date(time).getTime())) return NaN;
  const spelled = /^[+-]/.test(zone) ? zone : zoneFormat(zone)?.format(time);
  if (spelled === undefined) return NaN;
  const [, sign, hours, minutes, seconds] = /([+-])(\d\d):?(\d\d)?:?(\d\d)?$/.exec(spelled) ?? [];
  return Number(clockLength(hours, minutes, seconds) / MILLISECOND) * (sign === '-' ? -1 : 1);
}

function zoneFormat(timeZone: string): Intl.DateTimeFormat | undefined {
  if (!zoneFormats.has(timeZone)) {
    try {
      zoneFormats.set(timeZone, new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }));
    } catch {
      zoneFormats.set(timeZone, undefined);
    }
  }
  return zoneFormats.get(timeZone);
}
