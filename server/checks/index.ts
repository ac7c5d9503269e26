export { Checker } from './checker';
export type * from './types';
export { CheckWatcher } from '../workspace/checkWatcher';
