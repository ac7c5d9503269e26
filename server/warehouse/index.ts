export { type Answer, type Freshness, type Question, WarehouseCache } from './cache';
export { WarehouseError, type WarehouseErrorKind } from './error';
export { MAX_RESULT_BYTES } from './rows';
export type * from './types';
export { openWarehouse } from './warehouse';
