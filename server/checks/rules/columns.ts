import { columnsOf } from '../../analysis/columns';
import { columnProblems, hasColumns } from '../columns/problems';
import type { Check } from '../types';

export const columnCheck: Check = {
  codes: ['unknown-column', 'missing-documented-column'],
  onlyOnCommandLine: true,
  async inDepth(session, node, { mayAsk, signal }) {
    if (!hasColumns(node)) return [];
    if (mayAsk) await columnsOf(session).readCatalog([node], signal);
    return columnProblems(session, [node], signal);
  },
};
