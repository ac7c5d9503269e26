export { isAtLeast } from './arguments';
export {
  findDbt,
  findTool,
  installAdvice,
  type DbtOrigin,
  type FindDbtOptions,
  type FoundDbt,
} from './discovery/find';
export {
  currentTarget,
  DbtRunner,
  DbtUnavailableError,
  inTemporaryFolder,
  readableProfile,
  type DbtRunnerOptions,
} from './runner';
export { selectorsFor } from './selectors';
export type * from './types';
