import { isTest, unique, type Indexes, type Node } from '../../project';

/** Jinja's `selected_resources`: the nodes that a command names, and the data tests that dbt adds to them. */
export function selectedResources(indexes: Indexes, named: readonly Node[]): string[] {
  let ids = cache.get(named);
  if (!ids) {
    const selected = unique([...named, ...indirectTests(indexes, named)]);
    cache.set(named, (ids = selected.filter(isExecuted).map(({ id }) => id)));
  }
  return [...ids];
}

/** A command on a whole project asks with the same list for each of its nodes. */
const cache = new WeakMap<readonly Node[], string[]>();

function isExecuted({ resourceType, rawCode }: Node): boolean {
  return resourceType === 'seed' || rawCode.trim() !== '';
}

function indirectTests({ graph, configuration }: Indexes, named: readonly Node[]): Node[] {
  const { env, flagInputs } = configuration;
  const mode = env.DBT_INDIRECT_SELECTION ?? flagInputs.projectFlags.get('indirect_selection') ?? 'eager';
  if (mode === 'empty') return [];
  const tests = named.flatMap((node) => graph.children(node)).filter(isTest);
  if (mode === 'eager') return tests;
  const reached = new Set(named);
  if (mode === 'buildable')
    for (const node of reached) graph.parents(node).forEach((parent) => reached.add(parent));
  const isReached = (node: Node): boolean =>
    reached.has(node) || (mode === 'buildable' && node.resourceType === 'source');
  return tests.filter((test) => graph.parents(test).every(isReached));
}
