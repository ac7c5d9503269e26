import type { LineageMatch, NodeActivity } from '../../server/protocol/lineage';

/** Stroked paths on a 16 px grid. An icon font would be missing from an exported drawing. */
export const GLYPHS = {
  source: 'M3 4a5 2 0 0 0 10 0a5 2 0 0 0-10 0v8a5 2 0 0 0 10 0V4M3 8a5 2 0 0 0 10 0',
  seed: 'M8 14V8.5M8 10.5C4.5 10.5 2.5 8.5 2.5 5C6 5 8 7 8 10.5M8 8.5C8 4.5 10 2.5 13.5 2.5C13.5 6.5 11.5 8.5 8 8.5',
  snapshot: 'M2 5h2.5L6 3h4l1.5 2H14v8H2zM5.75 8.75a2.25 2.25 0 1 0 4.5 0a2.25 2.25 0 1 0-4.5 0',
  table: 'M2.5 3h11v10h-11zM2.5 6.5h11M2.5 9.75h11M6.5 6.5V13',
  view: 'M1.5 8Q8 0 14.5 8Q8 16 1.5 8zM6.25 8a1.75 1.75 0 1 0 3.5 0a1.75 1.75 0 1 0-3.5 0',
  incremental: 'M7.5 13h-5V3h11v4M2.5 6.5h11M2.5 9.75h5M11.75 9.5v4.5M9.5 11.75H14',
  ephemeral: 'M2.5 5.5V3H5M7 3h2M11 3h2.5v2.5M13.5 7.5v1M13.5 10.5V13H11M9 13H7M5 13H2.5v-2.5M2.5 8.5v-1',
  exposure: 'M2 2.5h12V11H2zM5.5 14h5M8 11v3M5 8.5V7M8 8.5V5M11 8.5V6',
  analysis: 'M2.5 7a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M10.3 10.3L14 14',
  test: 'M5.5 2h5M6.5 2v4.5L3 13.5h10L9.5 6.5V2M4.8 10h6.4',
  metric: 'M2.5 2.5v11h11M5 10l2.5-3 2 2L13 4.5',
  function: 'M11.5 2.5C6.5 1.5 9.5 14.5 4.5 13.5M5 7h6',
  group: 'M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3',
  chevronDown: 'M4.5 6.25L8 9.75l3.5-3.5',
  chevronUp: 'M4.5 9.75L8 6.25l3.5 3.5',
  clock: 'M8 4.5V8l2.5 1.5',
  running: 'M8 4a4 4 0 1 1-4 4',
  passed: 'M4.75 8.25L7 10.5l4.25-4.75',
  warned: 'M8 4.5v4M8 11.5h.01',
  failed: 'M5.5 5.5l5 5M10.5 5.5l-5 5',
  skipped: 'M5 8h6',
  added: 'M4.5 8h7M8 4.5v7',
  removed: 'M4.5 8h7',
  modified: 'M4 9q2-4 4-1t4-1',
  affected: 'M4.5 8h7M8.5 5l3 3-3 3',
} as const;

export type Glyph = keyof typeof GLYPHS;

export function glyphOf({ kind, variety }: LineageMatch): Glyph {
  switch (kind) {
    case 'model':
      if (variety === 'incremental' || variety === 'ephemeral') return variety;
      return variety?.endsWith('view') ? 'view' : 'table';
    case 'unit_test':
      return 'test';
    case 'operation':
      return 'function';
    case 'semantic_model':
    case 'saved_query':
      return 'metric';
    default:
      return kind;
  }
}

export function activityGlyph({ state, isFreshness }: NodeActivity): Glyph {
  return isFreshness && state === 'warned' ? 'clock' : state;
}
