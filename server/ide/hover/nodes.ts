import * as l10n from '@vscode/l10n';
import { below, displayName, type Entry, isEphemeral, type Node, textAt, unique } from '../../project';
import { tablesOf } from '../../project/nodes/sources';
import { testsOf } from '../../project/properties';
import { Dict, str } from '../../jinja';
import { listed } from '../markdown';
import { paragraphs, table, type Writer } from './writer';

const MAX_COLUMNS = 25;
const MAX_NAMES = 15;
const MAX_CELL_LENGTH = 90;

export function describeNode(write: Writer, node: Node): string {
  const { project } = write;
  const tests = testNames(node.properties);
  const columns = project.columns(node);
  const written = new Map(node.properties?.columns.map((column) => [textAt(column.values, 'name'), column]));
  const rows = columns
    .slice(0, MAX_COLUMNS)
    .map(({ name, dataType, description }) => [
      write.code(name),
      write.text(dataType),
      write.text(description, MAX_CELL_LENGTH),
      write.text(testNames(written.get(name)).join(', ')),
    ]);
  const unitTests = project.indexes.properties
    .entriesOf('unit_tests')
    .filter(({ values }) => node.resourceType === 'model' && values.get('model') === node.name);
  const others = [...tests, ...unitTests.map(({ name }) => name)].map((name) => write.text(name));
  return paragraphs([
    headingOf(write, node),
    relationOf(write, node),
    write.text(project.description(node)),
    table([l10n.t('Column'), l10n.t('Type'), l10n.t('Description'), l10n.t('Tests')], rows),
    columns.length > MAX_COLUMNS && l10n.t('and {0} more columns', columns.length - MAX_COLUMNS),
    others.length > 0 && l10n.t('Tests: {0}', listed(others, MAX_NAMES)),
  ]);
}

/** Lists the nodes of a call that resolved to several, as in a loop. */
export function listNodes(write: Writer, nodes: readonly Node[]): string {
  const lines = nodes
    .slice(0, MAX_NAMES)
    .map((node) => `- ${headingOf(write, node)} ${node.relationName ? write.code(node.relationName) : ''}`);
  return paragraphs([
    lines.join('\n'),
    nodes.length > MAX_NAMES && l10n.t('and {0} more', nodes.length - MAX_NAMES),
  ]);
}

export function describeSource(write: Writer, name: string, entries: readonly Entry[]): string {
  const described = entries.find(({ values }) => values.has('description'));
  const description =
    described &&
    write.project.indexes.docs.render(
      textAt(described.values, 'description') ?? '',
      described.origin.package.name,
      below(described.place, 'description'),
    ).text;
  const tables = entries.flatMap(tablesOf).map(({ values }) => textAt(values, 'name') ?? '');
  const shown = tables.map((each, index) => (index < MAX_NAMES ? write.code(each) : ''));
  return paragraphs([
    `**${write.text(name)}** · source`,
    write.text(description),
    tables.length > 0 && l10n.t('Tables: {0}', listed(shown, MAX_NAMES)),
  ]);
}

function headingOf(write: Writer, node: Node): string {
  const variety = node.resourceType === 'model' ? textAt(node.config, 'materialized') : node.resourceType;
  return [
    `**${write.text(displayName(node))}**`,
    write.text(variety),
    node.packageName !== write.project.name() && write.text(node.packageName),
    !node.enabled && `**${l10n.t('disabled')}**`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function relationOf(write: Writer, node: Node): string | undefined {
  if (isEphemeral(node)) return l10n.t('Has no relation: it becomes a CTE of whatever refers to it.');
  if (!node.relationName) return undefined;
  const { targetName } = write.project.configuration.profile;
  return l10n.t('{0} on {1}', write.code(node.relationName, Infinity), write.text(targetName));
}

/** Read from the YAML as written, as parsing a file's tests would render each of them. */
function testNames(properties: Parameters<typeof testsOf>[0] | undefined): string[] {
  const tests = properties ? testsOf(properties) : [];
  return unique(
    tests.map(([test]) => str(test instanceof Dict ? (test.get('test_name') ?? test.keys()[0] ?? '') : test)),
  );
}
