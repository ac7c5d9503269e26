export { Describer, isDescribable } from './describer';
export { hasContract } from './tables';
export type * from './types';
