export { columnProblems } from '../../checks/columns/problems';
export { type Columns, columnsOf } from './service';
export type * from './types';
