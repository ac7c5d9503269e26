import type { InlinedParent, QueryDescription, TableParent } from '../protocol/execute';

const INLINED: Record<InlinedParent['reason'], string> = {
  edited: 'edited',
  downstream: 'below an edit',
  unbuilt: 'not built',
};

const NOT_INLINED: Record<TableParent['reason'], string> = {
  declined: 'inlining is off',
  snapshot: 'it is a snapshot',
  python: 'it is a Python model',
  materialization: 'it has a custom materialization',
  seed: 'its file is too large, or is not CSV',
  broken: 'it does not compile to one query',
  writes: 'its SQL or its sql_header may write',
};

/** Says which parents a query reads as SQL, and which it reads as tables that lack an edit. */
export function parentNotes({
  inlined = [],
  notInlined = [],
}: Pick<QueryDescription, 'inlined' | 'notInlined'>): string[] {
  const names = inlined.map(({ name, reason }) => `${name} (${INLINED[reason]})`);
  return [
    ...(names.length > 0 ? [`Inlined in place of their tables: ${names.join(', ')}.`] : []),
    ...notInlined.map(
      ({ name, reason }) => `The table of ${name} is read without the edits, because ${NOT_INLINED[reason]}.`,
    ),
  ];
}
