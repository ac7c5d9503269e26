export { type Effect, effectOf, isDestructive, isOnRelation, type Name, type Verb } from './effects';
export { within, without } from './columnFaults';
export { Planner } from './planner';
export type * from './types';
