import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { buildsOf, type RunListener } from '../runs/build/builds';
import { prepareBuild } from '../runs/build/job';
import type { ProjectSession } from '../workspace/session';
import '../protocol/build';
import type { Server } from './server';

export function register(server: Server): void {
  server.workspace.on('opened', (session) => {
    const { root } = session;
    const builds = buildsOf(session);
    builds.on('node', (result) =>
      server.notify('headwater/buildStatus', { root, results: [result], replace: false }),
    );
    builds.on('failuresChanged', () => publishFailures(server, session));
  });
  server.workspace.on('changed', (session, { causes }) => {
    if (!causes.has('options')) return;
    server.notify('headwater/buildStatus', {
      root: session.root,
      results: buildsOf(session).statuses(),
      replace: true,
    });
  });
  server.workspace.on('closed', (session) => server.diagnostics.replace(sourceOf(session), new Map()));

  server.onRequest('headwater/prepareBuild', (request) => {
    const session = sessionAt(server, request.root);
    return prepareBuild(session, { ...request, root: session.root });
  });
  server.onRequest('headwater/build', ({ runId, job }, signal) =>
    buildsOf(sessionAt(server, job.root)).run(job, reportingTo(server, runId, signal)),
  );
  server.onRequest('headwater/buildStatuses', ({ root }) => buildsOf(sessionAt(server, root)).statuses());
}

export function sessionAt(server: Server, root: string): ProjectSession {
  return server.session(server.convert.toUri(root));
}

/** Sends a run's lines and nodes to the client's terminal for `runId`. */
export function reportingTo(server: Server, runId: string, signal: AbortSignal): RunListener {
  return {
    signal,
    onLine: (line) => server.notify('headwater/runProgress', { runId, line }),
    onNode: (result) => server.notify('headwater/runProgress', { runId, result }),
  };
}

function publishFailures(server: Server, session: ProjectSession): void {
  const byFile = new Map<string, Diagnostic[]>();
  for (const { span, code, severity, message, hint } of buildsOf(session).failures()) {
    const diagnostic: Diagnostic = {
      range: server.convert.toRange(span),
      severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      source: 'dbt',
      code,
      message: hint ? `${hint}\n${message}` : message,
    };
    byFile.set(span.file, [...(byFile.get(span.file) ?? []), diagnostic]);
  }
  server.diagnostics.replace(sourceOf(session), byFile);
}

function sourceOf(session: ProjectSession): string {
  return `build ${session.root}`;
}
