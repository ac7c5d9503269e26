import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Notifications, ParamsOf, Requests, ResultOf } from '../server/protocol/messages';
import type { InitializationOptions } from '../server/protocol/workspace';

export const documentSelector = ['sql', 'jinja-sql', 'yaml', 'jinja-yaml'].map((language) => ({
  scheme: 'file',
  language,
}));

/** Whatever language these have in the editor, the server follows their unsaved text. */
const OTHER_INPUTS = ['**/.env', '**/*.{sql,md}.{j2,jinja,jinja2}'].map((pattern) => ({
  scheme: 'file',
  pattern,
}));

/** The server ended before it answered. */
export class ServerStoppedError extends Error {
  constructor() {
    super(vscode.l10n.t('The language server stopped before this had finished. Try again.'));
  }
}

/** The client library's code for a request whose connection closed. */
const PENDING_RESPONSE_REJECTED = -32097;

/** The language server. It can be used at once: messages wait until it runs, after a restart too. */
export class ServerConnection {
  private readonly didStart = new vscode.EventEmitter<void>();
  private readonly didStop = new vscode.EventEmitter<void>();
  /** Also fires after a restart, when the server has forgotten all it was told. */
  readonly onDidStart = this.didStart.event;
  /** Whatever the server was doing has ended, and no message will say so. */
  readonly onDidStop = this.didStop.event;
  private readonly emitters = new Map<string, vscode.EventEmitter<unknown>>();
  private readonly client: Promise<LanguageClient>;
  private loaded: LanguageClient | undefined;
  private isStopping = false;
  private isClosed = false;

  constructor(
    private readonly extension: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly initializationOptions: () => InitializationOptions,
  ) {
    // The client library loads after activation has returned.
    this.client = new Promise((resolve) => setTimeout(resolve)).then(() => this.load());
    this.running().catch((error: unknown) => log.error(String(error)));
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: ParamsOf<Method>,
    token?: vscode.CancellationToken,
  ): Promise<ResultOf<Method>> {
    const client = await this.running();
    try {
      return await (token ? client.sendRequest(method, params, token) : client.sendRequest(method, params));
    } catch (error) {
      if (token?.isCancellationRequested) throw new vscode.CancellationError();
      throw (error as { code?: unknown }).code === PENDING_RESPONSE_REJECTED
        ? new ServerStoppedError()
        : error;
    }
  }

  notify<Method extends keyof Notifications>(method: Method, params: Notifications[Method]): void {
    this.running()
      .then((client) => client.sendNotification(method, params))
      .catch((error: unknown) => this.log.error(String(error)));
  }

  /** Any number of listeners may hear one notification. */
  onNotification<Method extends keyof Notifications>(
    method: Method,
    listener: (params: Notifications[Method]) => unknown,
  ): vscode.Disposable {
    let emitter = this.emitters.get(method);
    if (!emitter) {
      emitter = new vscode.EventEmitter();
      this.emitters.set(method, emitter);
      this.forward(method);
    }
    return emitter.event((params) => listener(params as Notifications[Method]));
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.running();
  }

  /** Stops for good, so that a late request starts no new server. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.stop();
  }

  private async stop(): Promise<void> {
    this.isStopping = true;
    try {
      // Long enough for the server to cancel its queries.
      if (this.loaded?.isRunning()) await this.loaded.stop(4000);
    } finally {
      this.isStopping = false;
    }
  }

  private async running(): Promise<LanguageClient> {
    const client = await this.client;
    if (this.isClosed) throw new vscode.CancellationError();
    await client.start();
    return client;
  }

  private async load(): Promise<LanguageClient> {
    const { LanguageClient, State, TransportKind } = await import('vscode-languageclient/node');
    const client = new LanguageClient(
      'headwater',
      'Headwater',
      { module: this.extension.asAbsolutePath('dist/server.js'), transport: TransportKind.ipc },
      {
        documentSelector: [...documentSelector, ...OTHER_INPUTS],
        outputChannel: this.log,
        initializationOptions: this.initializationOptions,
      },
    );
    client.onDidChangeState(({ oldState, newState }) => {
      if (newState !== State.Running) {
        if (oldState !== State.Running) return;
        this.didStop.fire();
        if (!this.isStopping) void this.reportCrash();
        return;
      }
      this.didStart.fire();
    });
    this.loaded = client;
    for (const method of this.emitters.keys()) this.forward(method);
    return client;
  }

  private async reportCrash(): Promise<void> {
    const showLog = vscode.l10n.t('Show Log');
    const message = vscode.l10n.t("Headwater's language server stopped unexpectedly, and is starting again.");
    if ((await vscode.window.showWarningMessage(message, showLog)) === showLog) this.log.show();
  }

  private forward(method: string): void {
    this.loaded?.onNotification(method, (params: unknown) => this.emitters.get(method)?.fire(params));
  }
}
