export * from './parser';
export * from './tree';
