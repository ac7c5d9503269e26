export { QueryError } from './error';
export { type PreparedQuery, type PrepareOptions, prepareQuery } from './prepare';
export { estimateQuery, runQuery, type RunOptions, type RunResult } from './run';
export type { Subject } from './subjects';
