import { relative } from 'node:path';
import { editFor, textAfter } from '../../server/ide/authoring';
import type { AuthoringAction } from '../../server/protocol/authoring';
import type { Fixture } from './workspace';

/** Performs an action on a node and saves the result, as an editor would. Gives the file and its new text. */
export async function author(
  fixture: Fixture,
  name: string,
  action: AuthoringAction,
): Promise<[file: string, text: string]> {
  const edit = await editFor(fixture.session.analysis, fixture.node(name), action);
  if (!edit) throw new Error('There was nothing to change.');
  const [file, text] = [relative(fixture.root, edit.file), textAfter(fixture.session.project, edit)];
  fixture.write(file, text);
  return [file.replaceAll('\\', '/'), text];
}
