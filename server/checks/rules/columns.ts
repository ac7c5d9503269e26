import type { Analysis } from '../../analysis';
import type { Node } from '../../project';
import { columnProblems, hasColumns } from '../columns/problems';
import { Removals } from '../columns/removals';
import type { Check, Finding } from '../types';

export const columnCheck: Check = {
  codes: ['unknown-column', 'missing-documented-column'],
  async inDepth(analysis, node, { mayAsk, signal }) {
    if (!hasColumns(node)) return [];
    if (mayAsk) await analysis.columns.readCatalog([node], signal);
    let findings: readonly Finding[] = await columnProblems(analysis, [node], signal);
    const { reported } = memoryOf(analysis);
    if (findings.length > 0) {
      // The user may have added the column a moment ago, so a new finding rests on no earlier answer.
      const isNew = findings.some(({ message }) => !reported.get(node.id)?.includes(message));
      const isFresh = analysis.warehouseCache.freshness(isNew && !mayAsk);
      if (await analysis.columns.catalog.confirm(node, isFresh, signal))
        findings = await columnProblems(analysis, [node], signal);
    }
    reported.set(
      node.id,
      findings.map(({ message }) => message),
    );
    return findings;
  },
};

export const removedColumnCheck: Check = {
  codes: ['removed-column'],
  onlyInEditor: true,
  async inDepth(analysis, node, { signal }) {
    if (!hasColumns(node)) return [];
    const problems = await memoryOf(analysis).removals.problemsOf(analysis.columns.graph(signal), node);
    return problems.map(({ uses, ...problem }) => ({
      ...problem,
      related: uses.map(({ model, span }) => ({ place: span, message: `${model} reads it here.` })),
    }));
  },
  closed: (analysis, node) => memoryOf(analysis).removals.forget(node),
};

interface Memory {
  removals: Removals;
  /** The messages of each node's last findings. */
  reported: Map<Node['id'], readonly string[]>;
}

const memories = new WeakMap<Analysis, Memory>();

function memoryOf(analysis: Analysis): Memory {
  const memory = memories.get(analysis) ?? { removals: new Removals(), reported: new Map() };
  memories.set(analysis, memory);
  return memory;
}
