import { expect, onTestFinished } from 'vitest';
import { warehouseFindings } from '../../server/checks/rules/warehouse';
import type { ProjectSession } from '../../server/workspace/session';
import { show } from '../support/engines/session';

/**
 * Types unsaved SQL into the model `reader`, over the unbuilt model `items`, which has a column `amount`.
 * @param isEmulator An emulator does not word or place an error as the service does.
 */
export async function expectDescribedOverStandIn(
  session: ProjectSession,
  isEmulator: boolean,
): Promise<void> {
  const { analysis, project } = session;
  const node = (name: string) => project.nodesNamed(name)[0]!;
  const { file } = node('reader');
  onTestFinished(() => project.files.setBuffer(file, undefined));
  const describe = (sql: string) => {
    project.files.setBuffer(file, sql);
    return analysis.describer.describe([node('reader'), node('broken')]);
  };

  await describe("select items.* from {{ ref('items') }}");
  const { columns } = await show(session, analysis.compiler.compile(node('items')).sql!);
  const described = analysis.describer.knownTable(node('reader'))?.columns;
  expect(described).toEqual(columns.map(({ name, type }) => ({ name, type })));
  if (isEmulator) return;

  await describe("select\n  amonut from {{ ref('items') }}");
  const [finding] = warehouseFindings(analysis, [node('reader')]);
  expect(finding).toMatchObject({ severity: 'error', place: { start: 9, end: 15 } });
  expect(finding?.message).toContain('amonut');
  expect(finding?.message).not.toMatch(/null|default/i);
}
