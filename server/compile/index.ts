export { ephemeralName } from './context/adapter/relation';
export { Compiler, INLINE_FILE } from './compiler';
export { builtinNames } from './context/context';
export { openProject } from './parseRenderer';
export { toCompiled, toSource } from './sourceMap';
export type * from './types';
