import { NODE_STATUSES } from '../../protocol/build';
import type { RunDetails, RunSummary } from '../../protocol/history';
import { listOf, number, objectWith, oneOf, optional, text } from '../../protocol/shapes';

const measures = { elapsedMs: optional(number), rows: optional(number), queryId: optional(text) };

export const isSummary = objectWith<RunSummary>({
  id: text,
  job: objectWith({
    root: text,
    action: text,
    nodeIds: listOf(text),
    target: optional(text),
    title: text,
    again: optional(objectWith({ command: text, nodeId: text })),
  }),
  args: listOf(text),
  laterArgs: optional(listOf(listOf(text))),
  startedAt: number,
  elapsedMs: number,
  status: oneOf('success', 'failed', 'cancelled'),
  summary: optional(text),
  errors: listOf(text),
});

export const isDetails = objectWith<RunDetails>({
  nodes: listOf(
    objectWith({ nodeId: text, status: oneOf(...NODE_STATUSES), message: optional(text), ...measures }),
  ),
  statements: listOf(objectWith({ nodeId: optional(text), sql: text, status: text, ...measures })),
});
