import type { Node } from '../../project';
import type { AuthoringAction } from '../../protocol/authoring';
import type { ProjectSession } from '../../workspace/session';
import { describe, inherit } from './descriptions';
import { generateStaging, generateYaml } from './generate';
import type { FileEdit } from './properties';
import { addTest, removeTest } from './tests';

export { descriptionToEdit, inheritances } from './descriptions';
export { stagingPath } from './generate';
export { type FileEdit, textAfter } from './properties';
export { testChoices } from './tests';

/** Works out an action's edit, and writes nothing. Undefined when there is nothing to change. */
export async function editFor(
  session: ProjectSession,
  node: Node,
  action: AuthoringAction,
  signal?: AbortSignal,
): Promise<FileEdit | undefined> {
  switch (action.kind) {
    case 'describe':
      return describe(session.project, node, action.column, action.text);
    case 'addTest':
      return addTest(session, node, action.column, action.test);
    case 'removeTest':
      return removeTest(session.project, node, action.testId);
    case 'inherit':
      return inherit(session, node, action.columns, signal);
    case 'generateYaml':
      return generateYaml(session, node, signal);
    case 'generateStaging':
      return generateStaging(session, node, action.path, signal);
  }
}
