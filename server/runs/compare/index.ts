export { compareData, type CompareOptions, type DataComparison } from './compare';
export { revisionSides } from './revision';
export { targetSides } from './targets';
export type { Sides } from './sides';
