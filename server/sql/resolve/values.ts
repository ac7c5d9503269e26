import type { Input, Range, Unknown, Value } from '../types';

export const CONSTANT: Value = { inputs: [], unknowns: [] };

export function isConstant({ inputs, unknowns }: Value): boolean {
  return inputs.length + unknowns.length === 0;
}

export function unknownValue(unknown: Unknown): Value {
  return { inputs: CONSTANT.inputs, unknowns: [unknown] };
}

/** All that goes into any of them. A column that is both copied and changed counts as changed. */
export function mergeValues(values: readonly Value[]): Value {
  const telling = values.filter((value) => !isConstant(value));
  const [only] = telling;
  if (!only) return CONSTANT;
  if (telling.length === 1) return { inputs: only.inputs, unknowns: only.unknowns };
  const inputs = new Map<string, Input>();
  const unknowns = new Map<string, Unknown>();
  for (const value of new Set(telling)) {
    for (const input of value.inputs) {
      const key = `${input.kind === 'filter'}\0${input.table}\0${input.column.toLowerCase()}`;
      const known = inputs.get(key);
      if (!known || (known.kind === 'copy' && input.kind === 'derived')) inputs.set(key, input);
    }
    for (const unknown of value.unknowns) unknowns.set(unknown.reason, unknown);
  }
  return {
    inputs: [...inputs.values()],
    unknowns: unknowns.size > 0 ? [...unknowns.values()] : CONSTANT.unknowns,
  };
}

export function derivedFrom(values: readonly Value[], expression: Range | undefined): Value {
  return relabel(values, 'derived', expression);
}

export function filteredBy(values: readonly Value[], condition: Range | undefined): Value {
  return relabel(values, 'filter', condition);
}

function relabel(values: readonly Value[], kind: Input['kind'], expression: Range | undefined): Value {
  // A spread would give each of these objects, which are kept for every column, a second allocation.
  return mergeValues(
    values.map(({ inputs, unknowns }) => ({
      inputs: inputs.map((input) =>
        input.kind === 'filter' ? input : { table: input.table, column: input.column, kind, expression },
      ),
      unknowns,
    })),
  );
}
