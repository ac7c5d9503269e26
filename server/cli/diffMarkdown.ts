/** A review comment. Users' names go into code spans, where GitHub reads no markup, mention or link. */
import { code, fenceFor } from '../ide/markdown';
import type { Span } from '../project';
import type { ChangeKind, ChangeReport, ReportedChange } from '../protocol/changes';
import { dataMarkdown, type DataReport } from './diffData';
import { detailsOf, oneLine, summaryOf } from './diffText';

/** GitHub refuses a comment of more than 65,536 characters. */
export const LONGEST_COMMENT = 65_000;
const MOST_DRAWN = 40;

/** Halves the length of the lists until the comment fits. */
export function diffMarkdown(
  report: ChangeReport<Span>,
  commands: readonly string[],
  data?: DataReport,
): string {
  for (let most = 512; ; most >>= 1) {
    const comment = commentOf(report, commands, data, most);
    if (Buffer.byteLength(comment) <= LONGEST_COMMENT || most === 0) return comment;
  }
}

function commentOf(
  report: ChangeReport<Span>,
  commands: readonly string[],
  data: DataReport | undefined,
  most: number,
): string {
  const { changes, broken, destructive, exposures, rebuild, notes } = report;
  const section = (title: string, lines: readonly string[], heading = ''): string | false =>
    lines.length > 0 &&
    `### ${title}\n\n${heading}${lines.slice(0, most).join('\n')}${lines.length > most ? `\n\n…and ${lines.length - most} more.` : ''}`;
  const cell = (texts: readonly string[]): string =>
    texts.map((text) => code(oneLine(text)).replaceAll('|', '\\|')).join('<br>');
  const row = (it: ReportedChange<Span>): string =>
    `| ${cell([it.name])} | ${it.change} ${it.resourceType.replace('_', ' ')} | ${cell(detailsOf(it))} | ${cell(it.causes.slice(0, 3).map(({ path, line }) => `${path}:${line}`))} |`;
  const script = commands.join('\n');
  return [
    '## Changes to the dbt project',
    summaryOf({ ...report, base: { ...report.base, label: code(report.base.label) } }),
    section(
      'Breaks',
      broken.map(({ path, line, message }) => `- ${code(`${path}:${line}`)}: ${code(oneLine(message))}`),
    ),
    section(
      'New destructive statements',
      destructive.map(({ node, sql }) => `- ${code(node.name)}: ${code(oneLine(sql))}`),
    ),
    graphOf(
      changes.filter(({ resourceType }) => !resourceType.endsWith('test')),
      Math.min(most, MOST_DRAWN),
    ),
    section('Nodes', changes.map(row), '| Node | Change | What differs | Cause |\n| - | - | - | - |\n'),
    section(
      'Exposures reached',
      exposures.map(({ name }) => `- ${code(name)}`),
    ),
    section(
      'Needs a full refresh',
      rebuild.flatMap(({ name, needsFullRefresh }) => (needsFullRefresh ? `- ${code(name)}` : [])),
    ),
    // Half of a command would build the wrong set.
    script !== '' &&
      `### To build\n\n${script.length <= LONGEST_COMMENT / 2 ? fenced('sh', script) : 'The command is too long for a comment. `headwater diff` prints it.'}`,
    data && most > 0 && dataMarkdown(data),
    section(
      'Notes',
      notes.map((note) => `- ${code(note)}`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

const SHAPES: Record<ChangeKind, [open: string, close: string]> = {
  added: ['(["+ ', '"])'],
  removed: ['[/"− ', '"/]'],
  modified: ['[["~ ', '"]]'],
  affected: ['["', '"]'],
};

function graphOf(changes: readonly ReportedChange<Span>[], most: number): string | false {
  const drawn = changes.slice(0, most);
  const indexes = new Map(drawn.map(({ id }, index) => [id, index]));
  // Mermaid reads `#34;` as the character with that code.
  const label = (name: string): string =>
    name.replace(/[^\p{L}\p{N} .]/gu, (sign) => `#${sign.codePointAt(0)};`);
  const lines = drawn.flatMap(({ name, change, parents }, index) => [
    `n${index}${SHAPES[change].join(label(name))}`,
    ...parents.flatMap((id) => (indexes.has(id) ? `n${indexes.get(id)} --> n${index}` : [])),
  ]);
  const rest = changes.length > most ? `\n\nThe graph has ${most} of ${changes.length} nodes.` : '';
  return drawn.length > 0 && fenced('mermaid', ['flowchart LR', ...lines].join('\n  ')) + rest;
}

function fenced(language: string, text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}
