import { describeParents, type InlinedCte } from '../../analysis/inlining';
import { nondeterministicInputOf } from '../../analysis/inputs/hiddenInputs';
import { unorderedConstructOf } from '../../analysis/inputs/rowOrder';
import { dottedName, listAt, type Project, unique } from '../../project';
import type { DataComparisonPlan } from '../../protocol/compareData';
import type { Sides } from './sides';

type Caveats = Pick<
  DataComparisonPlan,
  'inlined' | 'notInlined' | 'asFullRefresh' | 'withoutHooks' | 'nondeterministic'
>;

/** Where the rows that are compared may not be those that a build would store. */
export function caveatsOf(
  { configuration: { adapter } }: Project,
  { base, head, keptTables }: Sides,
): Caveats {
  const ctes = [base, head].flatMap((side) => side?.ctes ?? []);
  const ancestors = [base, head].flatMap((side) => side?.ctes.slice(0, -1) ?? []);
  const namesWhere = (holds: (cte: InlinedCte) => boolean): string[] =>
    unique(ctes.filter(holds).map(({ node }) => dottedName(node)));
  const constructs = ctes.flatMap(({ node, sql }) => {
    if (node.resourceType === 'seed') return [];
    const input = nondeterministicInputOf(sql, adapter);
    const construct =
      input && input.kind !== 'session' ? input.name : unorderedConstructOf(sql, adapter.dialect);
    return construct ? { name: dottedName(node), construct } : [];
  });
  return {
    ...describeParents(ancestors, keptTables),
    asFullRefresh: namesWhere(({ node }) => node.config.get('materialized') === 'incremental'),
    withoutHooks: namesWhere(({ node }) =>
      ['pre-hook', 'post-hook'].some((kind) => listAt(node.config, kind).length > 0),
    ),
    nondeterministic: [
      ...new Map(constructs.map((each) => [`${each.name} ${each.construct}`, each])).values(),
    ],
  };
}
