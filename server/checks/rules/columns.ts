import { columnProblems, hasColumns } from '../columns/problems';
import type { Check } from '../types';

export const columnCheck: Check = {
  codes: ['unknown-column', 'missing-documented-column'],
  onlyOnCommandLine: true,
  async inDepth(analysis, node, { mayAsk, signal }) {
    if (!hasColumns(node)) return [];
    if (mayAsk) await analysis.columns.readCatalog([node], signal);
    return columnProblems(analysis, [node], signal);
  },
};
