import { expect, test } from 'vitest';
import { describeWindow, timeFiltersIn } from './treasureData';

/** A Tuesday; still Monday in UTC. */
const NOW = Date.parse('2024-06-11T08:30:15+09:00');

test.each([
  ["td_interval(time, '-7d/0d', 'JST')", '2024-06-04 to 2024-06-10 (7 days, JST)'],
  ["TD_INTERVAL(t.time, '-7d', 'JST')", '2024-06-04 to 2024-06-10 (7 days, JST)'],
  ["td_interval(time, '-7d')", '2024-06-03 to 2024-06-09 (7 days, UTC)'],
  ["td_interval(time, '1d', 'Asia/Tokyo')", '2024-06-11 (1 day, Asia/Tokyo)'],
  ["td_interval(time, '-1d/-1d', '+09:00')", '2024-06-09 (1 day, +09:00)'],
  ["td_interval(time, '-1w', 'JST')", '2024-06-03 to 2024-06-09 (7 days, JST)'],
  ["td_interval(time, '-1M/-2M', 'JST')", '2024-03-01 to 2024-03-31 (31 days, JST)'],
  ["td_interval(time, '-1M/0d', 'JST')", '2024-05-01 to 2024-06-10 (41 days, JST)'],
  ["td_interval(time, '-1q', 'America/New_York')", '2024-01-01 to 2024-03-31 (91 days, America/New_York)'],
  ["td_interval(time, '-1d/now', 'JST')", '2024-06-10 00:00:00 up to 2024-06-11 08:30:15 (JST)'],
  ["td_interval_range('-3d/2017-04-07')", '2017-04-04 to 2017-04-06 (3 days, UTC)'],
  ["td_time_range(time, '2024-01-01', '2024-02-01', 'JST')", '2024-01-01 to 2024-01-31 (31 days, JST)'],
  ["td_time_range(time, '2024-01-01 JST')", '2023-12-31 15:00:00 onwards (UTC)'],
  ['td_time_range(time, null, 1609459200)', 'everything before 2021-01-01 (UTC)'],
  [
    "td_time_range(time, td_time_add(td_date_trunc('day', td_scheduled_time(), 'JST'), '-7d'), '2024-06-11', 'JST')",
    '2024-06-04 to 2024-06-10 (7 days, JST)',
  ],
  ["td_interval(time, '-7x')", undefined],
  ["td_interval(time, '-999999999y')", undefined],
  ["td_interval(time, '-7d', 'Nowhere')", undefined],
  ['td_time_range(time, td_scheduled_time() - 60)', undefined],
])('%s', (call, expected) => {
  const [filter, ...others] = timeFiltersIn(`select 'td_interval(a)' -- td_interval(b)\nwhere ${call}`, NOW);
  expect(others).toEqual([]);
  expect(filter!.window && describeWindow(filter!.window)).toBe(expected);
});

test('a window is in instants, so it spans a change of summer time', () => {
  const [filter] = timeFiltersIn("td_interval(time, '1d/2024-03-10', 'America/New_York')", NOW);
  expect(filter).toMatchObject({
    column: 'time',
    window: { start: Date.parse('2024-03-10T05:00Z'), end: Date.parse('2024-03-11T04:00Z') },
  });
});
