import type { Span } from '../project';
import type { ChangeReport, ReportedChange } from '../protocol/changes';

export function diffText(report: ChangeReport<Span>, commands: readonly string[]): string {
  const { changes, broken, destructive, exposures, rebuild, notes } = report;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].join('\n')] : [];
  const described = (change: ReportedChange<Span>): string[] => [
    `${change.change} ${change.resourceType} ${change.name}`,
    ...[...detailsOf(change), ...change.causes.map(({ path, line }) => `from ${path}:${line}`)].map(
      (line) => `  ${line}`,
    ),
  ];
  return [
    summaryOf(report),
    ...section(
      'Breaks',
      broken.map(({ path, line, message }) => `${path}:${line} ${oneLine(message)}`),
    ),
    ...section(
      'New destructive statements',
      destructive.map(({ node, sql }) => `${node.name}: ${oneLine(sql)}`),
    ),
    ...section('Changes', changes.flatMap(described)),
    ...section(
      'Exposures reached',
      exposures.map(({ name }) => name),
    ),
    ...section(
      'Needs a full refresh',
      rebuild.flatMap(({ name, needsFullRefresh }) => (needsFullRefresh ? name : [])),
    ),
    ...section('To build', commands),
    ...section('Notes', notes),
  ].join('\n\n');
}

export function summaryOf({ base, changes, broken, rebuild }: ChangeReport<Span>): string {
  if (changes.length + broken.length === 0) return `Nothing differs from ${base.label}.`;
  const affected = changes.filter(({ change }) => change === 'affected').length;
  const counts = `${changes.length - affected} changed, ${affected} affected, ${broken.length} broken, ${rebuild.length} to rebuild`;
  return `Against ${base.label}: ${counts}.`;
}

/** What differs in a node, as phrases. */
export function detailsOf({
  change,
  aspects,
  configKeys,
  columns,
  rowsChanged,
}: ReportedChange<Span>): string[] {
  if (change === 'added' || change === 'removed') return [];
  const listing = (title: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${title}: ${names.join(', ')}`] : [];
  return [
    ...listing(
      'differs in',
      aspects.map((aspect) => (aspect === 'config' ? `config (${configKeys.join(', ')})` : aspect)),
    ),
    ...(rowsChanged ? ['rows may differ'] : []),
    ...listing('columns added', columns.added),
    ...listing('columns removed', columns.removed),
    ...listing(
      'columns retyped',
      columns.retyped.map(({ name, from, to }) => `${name} (${from} to ${to})`),
    ),
    ...listing('columns changed', columns.changed),
  ];
}

const LONGEST_LINE = 300;

export function oneLine(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
}
