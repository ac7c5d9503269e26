import { pathToFileURL } from 'node:url';
import { cteQuery } from '../ide/columns/ctes';
import { dottedName, type Span } from '../project';
import { followNode } from '../project/testsByNode';
import {
  estimateQuery,
  type PreparedQuery,
  type PrepareOptions,
  prepareQuery,
  QueryError,
  runQuery,
  type RunOptions,
} from '../runs/execute';
import type { ProjectSession } from '../workspace/session';
import type { ExecuteEvent, ExecuteOutcome, ExecuteSubject } from '../protocol/execute';
import type { TextLocation } from '../protocol/messages';
import { lineIndex, rangeIn } from './convert';
import type { Server } from './server';

export function register(server: Server): void {
  let unconfirmed:
    { runId: number; limit: number; subject: ExecuteSubject; query: PreparedQuery } | undefined;

  server.onRequest('headwater/execute', async ({ runId, subject, limit, inlineParents }, signal) => {
    unconfirmed = undefined;
    try {
      const query = await prepare(server, subject, { inlineParents, signal });
      if (!query.description.writes) return await run(server, runId, query, { limit, signal });
      unconfirmed = { runId, limit, subject, query };
      return { status: 'unconfirmed', query: query.description };
    } catch (error) {
      return failure(server, subject, error, signal);
    }
  });

  server.onRequest('headwater/executeConfirmed', async ({ runId }, signal) => {
    if (unconfirmed?.runId !== runId) throw new Error('That query is no longer waiting to be confirmed.');
    const { query, limit, subject } = unconfirmed;
    unconfirmed = undefined;
    return run(server, runId, query, { limit, signal, confirmed: true }).catch((error: unknown) =>
      failure(server, subject, error, signal),
    );
  });

  server.onRequest('headwater/stopAbandonedQuery', async ({ subject, queryId }) => {
    await sessionOf(server, subject)
      .warehouse()
      .killQueries({ ids: [queryId] });
    return null;
  });

  server.onRequest('headwater/estimateCost', async ({ subject, inlineParents }, signal) => {
    const query = await prepare(server, subject, { inlineParents, signal });
    return { label: query.description.label, ...(await estimateQuery(query, signal)) };
  });
}

async function prepare(
  server: Server,
  subject: ExecuteSubject,
  options: PrepareOptions,
): Promise<PreparedQuery> {
  const session = sessionOf(server, subject);
  // Finding a CTE asks the warehouse before the query does.
  session.consent.give();
  if ('uri' in subject) {
    const top = { line: 0, character: 0 };
    const span = server.convert.toSpan(subject.uri, subject.range ?? { start: top, end: top });
    return prepareQuery(session, { kind: 'file', span }, options);
  }
  if ('documentUri' in subject) {
    const { documentUri: file, name, text, range } = subject;
    const lines = lineIndex(text);
    const span = { file, start: lines.offsetAt(range.start), end: lines.offsetAt(range.end) };
    return prepareQuery(session, { kind: 'text', name, text, span }, options);
  }
  if ('cte' in subject)
    return prepare(server, await cteQuery(session.analysis, subject.cte, options.signal), options);
  const node = subject.nodeId === undefined ? undefined : followNode(session.project, subject.nodeId);
  const missing = (): QueryError => new QueryError(`${subject.nodeId} is no longer in the project.`);
  if (!('sql' in subject)) {
    if (!node) throw missing();
    return prepareQuery(session, { kind: 'node', node }, options);
  }
  const { label, sql, target, nodeId } = subject;
  if (nodeId !== undefined && !node) throw missing();
  if (target !== undefined && target !== session.project.profile().targetName) {
    throw new QueryError(`This SQL was compiled for the target "${target}". Switch to it to run it again.`);
  }
  return prepareQuery(session, { kind: 'sql', label, sql, node }, options);
}

function sessionOf(server: Server, subject: ExecuteSubject): ProjectSession {
  const place = 'uri' in subject ? subject.uri : subject.root;
  return server.session(place.startsWith('file:') ? place : pathToFileURL(place).href);
}

async function run(
  server: Server,
  runId: number,
  query: PreparedQuery,
  options: RunOptions,
): Promise<ExecuteOutcome> {
  const onEvent = (event: ExecuteEvent): void => server.notify('headwater/executeEvent', { runId, event });
  const { rows, elapsedMs, cut, queryId } = await runQuery(query, { ...options, onEvent });
  return { status: 'done', rowCount: rows.length, elapsedMs, cut, queryId };
}

function failure(
  server: Server,
  subject: ExecuteSubject,
  error: unknown,
  signal: AbortSignal,
): ExecuteOutcome {
  if (signal.aborted) return { status: 'cancelled' };
  const { span, unbuilt = [] } = error instanceof QueryError ? error : {};
  const root = unbuilt[0] && server.workspace.sessionFor(unbuilt[0].file)?.root;
  return {
    status: 'failed',
    message: server.workspace.redact(error instanceof Error ? error.message : String(error)),
    location: span && locationOf(server, subject, span),
    unbuilt: root
      ? { root, nodeIds: unbuilt.map(({ id }) => id), names: unbuilt.map(dottedName) }
      : undefined,
  };
}

function locationOf(server: Server, subject: ExecuteSubject, span: Span): TextLocation {
  return 'documentUri' in subject && span.file === subject.documentUri
    ? { uri: span.file, range: rangeIn(lineIndex(subject.text), span) }
    : server.convert.toLocation(span);
}
