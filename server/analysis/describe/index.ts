export { Describer, isDescribable } from './describer';
export type * from './types';
