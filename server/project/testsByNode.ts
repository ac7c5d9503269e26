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
