import {
  formatDuration,
  type KeptStatement,
  NO_NODE,
  type RunDetails,
  type RunScript,
  type RunSummary,
} from '../../protocol/history';
import { commandLine } from './terminal';

/** The statements of a run, or of one node, in the order sent. */
export function scriptOf(run: RunSummary & RunDetails, nodeId?: string): RunScript {
  const isShown = (each: { nodeId?: string }): boolean =>
    nodeId === undefined || (each.nodeId ?? NO_NODE) === nodeId;
  const failures = run.nodes.filter(
    (node) => isShown(node) && (node.status === 'error' || node.status === 'fail'),
  );
  const statements = run.statements.filter(isShown);
  const heading = [
    ...[run.args, ...(run.laterArgs ?? [])].map(commandLine),
    [new Date(run.startedAt).toLocaleString(), run.status, run.summary].filter(Boolean).join(' · '),
    ...run.errors,
    ...failures.map((node) => `${node.nodeId}: ${node.message ?? node.status}`),
    ...(statements.length === 0 ? ['dbt sent no statements.'] : []),
  ];

  let text = `${heading.map(commented).join('\n')}\n`;
  const offsets: number[] = [];
  for (const statement of statements) {
    offsets.push(text.length + 1);
    text += `\n${commented(describe(statement))}\n${terminated(statement)}\n`;
  }
  return { text, offsets };
}

// An editor gives a document one kind of line end, which would move the offsets.
const LINE_END = /\r\n?|\n/g;

function describe({ nodeId, status, elapsedMs, rows, queryId }: KeptStatement): string {
  return [
    nodeId ?? 'dbt',
    status !== 'success' && status,
    elapsedMs !== undefined && formatDuration(elapsedMs),
    rows !== undefined && `${rows} ${rows === 1 ? 'row' : 'rows'}`,
    queryId,
  ]
    .filter(Boolean)
    .join(' · ');
}

function terminated({ sql, shortened }: KeptStatement): string {
  const text = sql.trim().replace(LINE_END, '\n');
  if (shortened) return `${text}\n-- The rest of this statement was too long to keep.`;
  if (text.endsWith(';')) return text;
  return /--[^\n]*$/.test(text) ? `${text}\n;` : `${text};`;
}

function commented(text: string): string {
  return `-- ${text.replace(LINE_END, '\n-- ')}`;
}
