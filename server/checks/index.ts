export { Checker } from './checker';
export type * from './types';
