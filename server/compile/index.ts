export { ephemeralName } from './context/adapter/relation';
export { Compiler, INLINE_FILE, inlineNode } from './compiler';
export { builtinNames } from './context/context';
export { openProject } from './parseRenderer';
export { isStillRendering } from './stillRendering';
export { toCompiled, toSource } from './sourceMap';
export type * from './types';
