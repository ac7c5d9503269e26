import './messages';

declare module './messages' {
  interface Requests {
    /** The sources checked in this session on the current target. */
    'headwater/freshness': { params: { root: string }; result: SourceFreshness[] };
    /** Runs `dbt source freshness` on these sources, or on all for none. `target` defaults to the current one. */
    'headwater/checkFreshness': {
      params: { root: string; nodeIds: string[]; target?: string };
      result: SourceFreshness[];
    };
  }
  interface Notifications {
    /** All of them, after a check or a switch of target. */
    'headwater/freshnessChanged': { root: string; sources: SourceFreshness[] };
  }
}

/** The editor command that checks `{ root, nodeId }` or, with no node, every source. */
export const CHECK_FRESHNESS_COMMAND = 'headwater.checkFreshness';

export interface SourceFreshness {
  nodeId: string;
  /** `error` is dbt's word for too old; `failed` means that the check itself did not run. */
  status: 'pass' | 'warn' | 'error' | 'failed';
  /** The age of the newest row when it was checked, negative if its time is in the future. Absent when the check failed or the table is empty. */
  ageSeconds?: number;
  /** Milliseconds since the epoch. */
  checkedAt: number;
  message?: string;
}

/** Clocks may differ by a minute or two. Beyond that, the time is wrong or in another time zone. */
export function isInFuture(ageSeconds: number): boolean {
  return ageSeconds <= -120;
}

/** As in `3 hours`, for a time in the past or in the future. */
export function formatAge(seconds: number, locale: string): string {
  const { unit, count } = roundedAge(seconds);
  return new Intl.NumberFormat(locale, { style: 'unit', unit, unitDisplay: 'long' }).format(count);
}

/** In the largest unit that gives at least two. */
export function roundedAge(seconds: number): { unit: 'day' | 'hour' | 'minute' | 'second'; count: number } {
  const [unit, size] = AGE_UNITS.find(([, each]) => Math.abs(seconds) >= 2 * each) ?? ['second', 1];
  return { unit, count: Math.floor(Math.abs(seconds) / size) };
}

const AGE_UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;
