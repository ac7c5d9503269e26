export { QueryError } from './error';
export { type PreparedQuery, prepareQuery } from './prepare';
export { estimateQuery, runQuery, type RunOptions, type RunResult } from './run';
export type { Subject } from './subjects';
