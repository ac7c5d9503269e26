import type { Node, Project } from '.';

export interface TestsOfNode {
  /** Absent for the singular tests that read no node, or several. */
  tested?: Node;
  tests: Node[];
}

/** The project's data and unit tests, by the node that they test. */
export function testsByNode(project: Project): TestsOfNode[] {
  const groups = new Map<string | undefined, TestsOfNode>();
  for (const node of project.nodes()) {
    if (node.resourceType !== 'test' && node.resourceType !== 'unit_test') continue;
    const tested = testedBy(project, node);
    const group = groups.get(tested?.id) ?? { tested, tests: [] };
    group.tests.push(node);
    groups.set(tested?.id, group);
  }
  return [...groups.values()];
}

/** `unique` reads better than `unique_orders_id` under its model, unless the user named the test. */
export function testLabel({ name, test }: Node): string {
  return test && name.includes(`${test.name}_`) ? test.name : name;
}

function testedBy(project: Project, test: Node): Node | undefined {
  if (test.test) return project.node(test.test.attachedTo);
  const parents = project.parents(test);
  return parents.length === 1 ? parents[0] : undefined;
}

/** For each generic test that `followNode` has found: the test, and the ids of its kind on its column at the time. */
const followed = new WeakMap<Project, Map<string, { test: Node; ids: string[] }>>();

/**
 * The node of an id that may be used again later. dbt's id for a generic test changes with its arguments,
 * so an id that was found before leads to the edited test, if only one test can be that.
 */
export function followNode(project: Project, id: string): Node | undefined {
  const known = followed.get(project) ?? new Map<string, { test: Node; ids: string[] }>();
  followed.set(project, known);
  const before = known.get(id);
  let node = project.node(id) ?? (before && project.node(before.test.id));
  if (!node && before) {
    const now = testsLike(project, before.test);
    const added = now.filter((test) => !before.ids.includes(test.id));
    if (now.length === before.ids.length && added.length === 1) node = added[0];
  }
  if (node?.test) {
    const entry = { test: node, ids: testsLike(project, node).map((test) => test.id) };
    known.set(id, entry).set(node.id, entry);
  }
  return node;
}

function testsLike(project: Project, example: Node): Node[] {
  const keyOf = ({ test }: Node): string =>
    JSON.stringify([test?.attachedTo, test?.columnName, test?.namespace, test?.name]);
  return project.nodesInFile(example.file).filter((node) => keyOf(node) === keyOf(example));
}
