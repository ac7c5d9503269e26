export { Columns } from './service';
export type * from './types';
