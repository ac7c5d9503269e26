import type { Graph, Resolution } from './graph';
import { isReferable, isTest, placeOf } from './nodes/parse';
import { errorAt, warningAt } from './problems';
import type { Node, Place, Problem, RefCall } from './types';
import { groupBy, textAt } from '../base/values';

export type CallKind = 'ref' | 'source' | 'function' | 'metric';

/** Why a call resolves to nothing. */
export function describeUnresolved(
  kind: CallKind,
  label: string,
  { disabled, ambiguous }: Resolution,
): [string, string] {
  const noun = kind === 'ref' ? 'model, seed or snapshot' : kind;
  if (disabled) return [`disabled-${kind}`, `The ${disabled.resourceType} '${label}' is disabled.`];
  if (!ambiguous) return [`unknown-${kind}`, `There is no ${noun} named '${label}'.`];
  const packages = ambiguous.map((node) => node.packageName).join(' and ');
  return [`ambiguous-${kind}`, `'${label}' is in the packages ${packages}. Say which is meant.`];
}

export function refLabel({ name, package: packageName, version }: Omit<RefCall, 'place'>): string {
  return [packageName, name, version && `v${version}`].filter(Boolean).join('.');
}

/** The calls of a node that dbt would refuse. In a data test they are warnings, as dbt skips the test. */
export function callProblems(graph: Graph, node: Node): Problem[] {
  // The node's entry may disable it, and then its calls do not count.
  const unreadable = graph.unreadable.ofNode(node);
  if (unreadable) return [unreadable];
  const from = node.packageName;
  const check = (kind: CallKind, label: string, place: Place, resolution: Resolution): Problem[] => {
    const cause = resolution.unreadable?.();
    if (cause) return [cause];
    if (resolution.chosen) return accessProblems(graph, node, resolution.chosen, place);
    const problem = errorAt(place, ...describeUnresolved(kind, label, resolution));
    if (!isTest(node)) return [problem];
    if (resolution.disabled) return [];
    return [node.resourceType === 'unit_test' ? problem : { ...problem, severity: 'warning' }];
  };
  return [
    ...node.refs.flatMap((call) => check('ref', refLabel(call), call.place, graph.ref(from, call))),
    ...node.sources.flatMap(({ source, table, place }) =>
      check('source', `${source}.${table}`, place, graph.source(from, source, table)),
    ),
    ...node.functions.flatMap((call) =>
      check('function', refLabel(call), call.place, graph.function(from, call)),
    ),
    ...node.metrics.flatMap((call) => check('metric', refLabel(call), call.place, graph.metric(from, call))),
  ];
}

/**
 * One problem for each node on a cycle at or above `start`, by the node's id.
 * @param seen The nodes that earlier calls have dealt with. This adds to it.
 */
export function cycleProblems(graph: Graph, start: Node, seen = new Set<Node>()): Map<string, Problem> {
  const problems = new Map<string, Problem>();
  if (seen.has(start)) return problems;
  // A stack of our own, since a chain of models can be longer than the call stack allows.
  const path = new Map<Node, Node[]>();
  const stack: Node[] = [];
  const enter = (node: Node): void => {
    seen.add(node);
    stack.push(node);
    path.set(node, graph.parents(node));
  };
  enter(start);
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const parent = path.get(top)?.pop();
    if (!parent) path.delete(stack.pop() as Node);
    else if (path.has(parent)) reportCycle(graph, stack.slice(stack.indexOf(parent)), problems);
    else if (!seen.has(parent)) enter(parent);
  }
  return problems;
}

/** Two enabled nodes that dbt could not tell apart, or that would build the same relation. */
export function duplicateProblems(nodes: readonly Node[]): Problem[] {
  const report = (
    among: readonly Node[],
    keyOf: (node: Node) => string,
    code: string,
    what: (node: Node) => string,
    isError: (node: Node) => boolean = () => true,
  ): Problem[] =>
    [...groupBy(among, keyOf).values()]
      .filter((group) => group.length > 1)
      .flatMap((group) =>
        group.map((node) => {
          const other = group.find((each) => each !== node)?.originalFilePath;
          return (isError(node) ? errorAt : warningAt)(
            placeOf(node),
            code,
            `${what(node)} also in ${other}.`,
          );
        }),
      );
  const defined = (node: Node): string => `The name '${node.name}' is defined`;
  // dbt lets a model and a seed share a name if they build different relations, and a ref then gives either.
  const clashing = groupBy(nodes, (node) => `${distinctName(node)} ${node.relationName}`);
  const ids = groupBy(nodes, ({ id }) => id);
  const isRefused = (node: Node): boolean =>
    [ids.get(node.id), clashing.get(`${distinctName(node)} ${node.relationName}`)].some((same) => same?.[1]);
  const names = report(nodes, distinctName, 'duplicate-name', defined, isRefused);
  const distinct = [
    ...new Map(
      nodes
        .filter((node) => isReferable(node) && node.relationName)
        .map((node) => [distinctName(node), node]),
    ).values(),
  ];
  const relations = report(
    distinct,
    (node) => node.relationName ?? '',
    'duplicate-relation',
    (node) => `${node.relationName} is built`,
  );
  return [...names, ...relations];
}

/** What no two nodes may share. A `ref` cannot tell a model from a seed of the same name. */
export function distinctName(node: Pick<Node, 'id' | 'resourceType'>): string {
  return isReferable(node) ? node.id.slice(node.resourceType.length) : node.id;
}

function accessProblems(graph: Graph, node: Node, target: Node, place: Place): Problem[] {
  if (target.resourceType !== 'model' || target.config.get('access') === 'public') return [];
  if (node.packageName !== target.packageName && graph.restrictsAccess(target.packageName)) {
    const message = `The package '${target.packageName}' restricts access, and '${target.name}' is not public.`;
    return [errorAt(place, 'private-ref', message)];
  }
  const group = textAt(target.config, 'group');
  const isOutsider = !isTest(node) && textAt(node.config, 'group') !== group;
  if (target.config.get('access') !== 'private' || !isOutsider) return [];
  return [errorAt(place, 'private-ref', `'${target.name}' is private to the group '${group}'.`)];
}

function reportCycle(graph: Graph, cycle: readonly Node[], problems: Map<string, Problem>): void {
  cycle.forEach((node, index) => {
    const next = cycle[(index + 1) % cycle.length];
    const call = node.refs.find((ref) => graph.ref(node.packageName, ref).chosen === next);
    const names = [...cycle.slice(index), ...cycle.slice(0, index + 1)].map(({ name }) => name);
    problems.set(
      node.id,
      errorAt(
        call?.place ?? placeOf(node),
        'ref-cycle',
        `These refer to each other in a cycle: ${names.join(' → ')}.`,
      ),
    );
  });
}
