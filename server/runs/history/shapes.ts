import { NODE_STATUSES } from '../../protocol/build';
import type { RunDetails, RunSummary } from '../../protocol/history';

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === 'string';
const number: Check = (value) => typeof value === 'number';

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function oneOf(...choices: unknown[]): Check {
  return (value) => choices.includes(value);
}

function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

function objectWith<Shape>(fields: Record<string, Check>): (value: unknown) => value is Shape {
  return (value): value is Shape =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(fields).every(([name, check]) => check(Reflect.get(value, name)));
}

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
