import {
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  LSPErrorCodes,
  type Position,
  type Range,
  ResponseError,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { userCacheFolder } from '../base/cache/folder';
import { abortable } from '../base/pacer';
import type { ProjectSession } from '../workspace/session';
import { Workspace } from '../workspace/workspace';
import type { Notifications, ParamsOf, Requests, ResultOf } from '../protocol/messages';
import { Converter } from './convert';
import { Diagnostics } from './diagnostics';
import { Providers } from './providers';

/** A place in a project's file. For a request with a range, its start; with neither, offset 0. */
export interface Cursor {
  session: ProjectSession;
  file: string;
  offset: number;
}

export interface DocumentParams {
  textDocument: { uri: string };
  position?: Position;
  range?: Range;
}

/** What each feature's `register` is handed. */
export class Server {
  readonly workspace: Workspace;
  readonly convert: Converter;
  readonly providers = new Providers();
  readonly diagnostics: Diagnostics;
  readonly capabilities: ServerCapabilities = {};
  /** Empty until the client has sent `initialize`. */
  clientCapabilities: ClientCapabilities = {};
  /** Run once the client's capabilities are known, in time to `declare` what depends on them. */
  readonly onCapabilities: (() => void)[] = [];
  /** Settles when the first projects have been found. Requests wait for it. */
  started: Promise<void> = Promise.resolve();

  constructor(
    readonly connection: Connection,
    renderWorker?: URL,
  ) {
    this.workspace = new Workspace({
      env: process.env,
      needsConsent: true,
      renderWorker,
      cacheFolder: process.argv.includes('--no-cache') ? undefined : userCacheFolder(),
      onError: (error) => this.logError(error),
    });
    this.convert = new Converter(this.workspace.files);
    this.diagnostics = new Diagnostics(connection, this.convert, (text) => this.workspace.redact(text));
  }

  /** Adds to the capabilities: objects merge, lists join, and options win over a bare boolean. */
  declare(capabilities: ServerCapabilities): void {
    Object.assign(this.capabilities, merge(this.capabilities, capabilities));
  }

  /** Serves one of our own requests. A thrown error reaches the client as its message, less secrets. */
  onRequest<Method extends keyof Requests>(
    method: Method,
    handle: (params: ParamsOf<Method>, signal: AbortSignal) => ResultOf<Method> | Promise<ResultOf<Method>>,
  ): void {
    this.connection.onRequest<unknown, unknown>(method, this.handler(handle));
  }

  onNotification<Method extends keyof Notifications>(
    method: Method,
    handle: (params: Notifications[Method]) => void | Promise<void>,
  ): void {
    this.connection.onNotification(method, (params: Notifications[Method]) => {
      this.started.then(() => handle(params)).catch((error: unknown) => this.logError(error));
    });
  }

  notify<Method extends keyof Notifications>(method: Method, params: Notifications[Method]): void {
    void this.connection.sendNotification(method, params);
  }

  /** Adds the wait for startup, cancellation and redaction: `connection.onRenameRequest(server.handler(...))`. */
  handler<Params, Result>(
    handle: (params: Params, signal: AbortSignal) => Result | Promise<Result>,
  ): (params: Params, token: CancellationToken) => Promise<Result> {
    return async (params, token) => {
      const abort = new AbortController();
      const listener = token.onCancellationRequested(() => abort.abort());
      if (token.isCancellationRequested) abort.abort();
      try {
        await abortable(this.started, abort.signal);
        return await handle(params, abort.signal);
      } catch (error) {
        if (abort.signal.aborted) throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
        const message = error instanceof Error ? error.message : String(error);
        throw new ResponseError(LSPErrorCodes.RequestFailed, this.workspace.redact(message));
      } finally {
        listener.dispose();
      }
    };
  }

  /** Undefined for a file that belongs to no project. */
  cursor({ textDocument, position, range }: DocumentParams): Cursor | undefined {
    const file = this.convert.toPath(textDocument.uri);
    const session = this.workspace.sessionFor(file);
    const at = position ?? range?.start;
    return session && { session, file, offset: at ? this.convert.toOffset(file, at) : 0 };
  }

  /** The project of a file or folder. Throws a message for the user when there is none. */
  session(uri: string): ProjectSession {
    const file = this.convert.toPath(uri);
    const session = this.workspace.sessionFor(file);
    if (!session) throw new Error(`${file} is not in a dbt project of this workspace.`);
    return session;
  }

  log(message: string): void {
    this.connection.console.info(this.workspace.redact(message));
  }

  logError(error: unknown): void {
    const text = error instanceof Error ? (error.stack ?? error.message) : String(error);
    this.connection.console.error(this.workspace.redact(text));
  }
}

function merge(base: unknown, added: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(added)) return [...new Set([...base, ...added])];
  if (!isRecord(base)) return added || base;
  if (!isRecord(added)) return base;
  const merged = { ...base };
  for (const [key, value] of Object.entries(added)) merged[key] = merge(base[key], value);
  return merged;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
