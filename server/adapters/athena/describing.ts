import type { Describing } from '../describing';
import { describing as trino } from '../trino/describing';

/** The types that Glue spells otherwise than a query must. */
const QUERY_TYPES = new Map([
  ['string', 'varchar'],
  ['binary', 'varbinary'],
  ['float', 'real'],
]);

export const describing: Describing = {
  around: trino.around,
  answersIn: trino.answersIn,
  seedTypes: trino.seedTypes,
  blamesQuery: trino.blamesQuery,
  nullOf: (type) => trino.nullOf(QUERY_TYPES.get(type) ?? type),
};
