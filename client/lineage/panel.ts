import * as vscode from 'vscode';
import type {
  FromLineagePage,
  LineageGraph,
  LineageParams,
  LineageQuery,
  LineageResult,
  NodeAction,
  NodeOrColumn,
  ToLineagePage,
} from '../../server/protocol/lineage';
import { type DbtFile, editorOf } from '../active';
import { chosenRef, onDidChooseRef } from '../changes/base';
import type { Context } from '../context';
import { PanelView } from '../webview';
import { runAction, saveExport } from './actions';
import { Activity } from './activity';

/** A project, and the node of it that the graph is drawn around. */
export type Subject = Pick<LineageParams, 'root' | 'focusId'>;

const DEPTH_KEY = 'lineage.depth.v1';
const DEFAULT_DEPTH = { upstream: 2, downstream: 2 };

/** Holds what the panel shows, and keeps it current while it can be seen. */
export class LineagePanel {
  private readonly view: PanelView<ToLineagePage, FromLineagePage>;
  private readonly activity: Activity;
  private subject: Subject | undefined;
  private query: LineageQuery;
  private pinned = false;
  private state: Extract<ToLineagePage, { type: 'state' }> | undefined;
  /** The file that a click in the graph opened. Its becoming the active file is no reason to move. */
  private openedUri: string | undefined;
  private request: vscode.CancellationTokenSource | undefined;
  private editedDuringRequest = false;
  private latestFollow = 0;

  constructor(private readonly context: Context) {
    const { extension, active, server } = context;
    this.query = {
      depth: extension.workspaceState.get(DEPTH_KEY, DEFAULT_DEPTH),
      expansions: [],
      openNodes: [],
    };
    this.view = new PanelView(extension, {
      viewId: 'headwater.lineage',
      bundle: 'lineage',
      onMessage: (message) => this.receive(message),
      replay: () => [this.activity.message(), this.state ?? { type: 'busy' }],
      onShown: () => void this.refresh(),
    });
    this.activity = new Activity(context, () => this.view.post(this.activity.message()));
    extension.subscriptions.push(
      onDidChooseRef(() => this.refreshAfterEdit()),
      active.onDidChange((file) => this.follow(file)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.followCursor(event)),
      server.onNotification('headwater/projectChanged', () => this.refreshAfterEdit()),
      server.onNotification('headwater/projectsChanged', () => this.refreshAfterEdit()),
    );
  }

  async show(subject: Subject | undefined, column?: string): Promise<void> {
    if (subject?.focusId !== undefined) {
      const nodeId = subject.focusId;
      this.moveTo(subject);
      this.query = {
        ...this.query,
        selector: undefined,
        showsChanges: undefined,
        trace: column === undefined ? undefined : { nodeId, column },
      };
    }
    await this.view.show({ preserveFocus: false });
    await this.refresh();
  }

  async showChanges(): Promise<void> {
    this.query = { ...this.query, showsChanges: true, selector: undefined, trace: undefined, expansions: [] };
    await this.show(undefined);
  }

  private get graph(): LineageGraph | undefined {
    return this.state?.result.kind === 'graph' ? this.state.result.graph : undefined;
  }

  /** With no file open, the first project can still be searched and selected from. */
  private get currentSubject(): Subject | undefined {
    const [firstProject] = this.context.active.projectUris;
    return this.subject ?? (firstProject ? { root: vscode.Uri.parse(firstProject).fsPath } : undefined);
  }

  private async followCursor({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): Promise<void> {
    const file = this.context.active.current;
    if (!file || !isYaml(file) || file.uri.toString() !== textEditor.document.uri.toString()) return;
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (kind === Keyboard || kind === Mouse) this.openedUri = undefined;
    await this.follow(file);
  }

  private async follow(file: DbtFile | undefined): Promise<void> {
    const thisFollow = ++this.latestFollow;
    if (!file || this.pinned || file.uri.toString() === this.openedUri) return;
    this.openedUri = undefined;
    const subject = await subjectOf(this.context, file, this.subject?.focusId);
    if (thisFollow !== this.latestFollow) return;
    // A macro has no lineage of its own, and the model's is still of use beside it.
    const staysPut = subject.focusId === undefined || subject.focusId === this.subject?.focusId;
    if (staysPut && subject.root === this.subject?.root) return;
    this.moveTo(subject);
    void this.refresh();
  }

  private moveTo(subject: Subject): void {
    if (subject.focusId !== this.subject?.focusId || subject.root !== this.subject?.root) {
      const expansions = this.query.selector === undefined ? [] : this.query.expansions;
      this.query = { ...this.query, expansions, trace: undefined };
    }
    this.subject = subject;
  }

  private async receive(message: FromLineagePage): Promise<void> {
    const { server } = this.context;
    const root = this.graph?.root ?? this.currentSubject?.root;
    if (root === undefined) return;
    switch (message.type) {
      case 'query':
        return this.changeQuery(root, message.query);
      case 'pin':
        this.pinned = message.pinned;
        this.openedUri = undefined;
        await this.follow(this.context.active.current);
        return this.refresh();
      case 'act':
        return this.act(message.action, { root, nodeId: message.nodeId, column: message.column });
      case 'details': {
        const details = await server.request('headwater/lineageDetails', { root, nodeId: message.nodeId });
        return details ? this.view.post({ type: 'details', details }) : undefined;
      }
      case 'search': {
        const matches = await server.request('headwater/lineageSearch', { root, text: message.text });
        return this.view.post({ type: 'matches', text: message.text, matches });
      }
      case 'export':
        return saveExport(root, message.format, message.base64);
      case 'exportFailed':
        throw new Error(vscode.l10n.t('The lineage could not be exported: {0}', message.message));
    }
  }

  private async changeQuery(root: string, query: LineageQuery): Promise<void> {
    const { server, extension, log } = this.context;
    const nodeIds = query.openNodes.filter((id) => !this.query.openNodes.includes(id));
    this.query = query;
    void extension.workspaceState.update(DEPTH_KEY, query.depth);
    await this.refresh();
    if (nodeIds.length === 0) return;
    // The columns that the files give are drawn first, and stand if the warehouse cannot be reached.
    await server
      .request('headwater/lineageCatalog', { root, nodeIds })
      .catch((error: unknown) => log.warn(String(error)));
    this.refreshAfterEdit();
  }

  private async act(action: NodeAction, subject: NodeOrColumn): Promise<void> {
    const { root, nodeId } = subject;
    if (action !== 'focus') {
      await runAction(this.context, action, subject, (uri) => (this.openedUri = uri.toString()));
    }
    // Opening the nodes on a column's path, one after the other, must leave that path on the screen.
    if (action === 'focus' || (action === 'open' && !this.pinned && !this.query.trace)) {
      if (action === 'focus') this.query = { ...this.query, selector: undefined, showsChanges: undefined };
      this.moveTo({ root, focusId: nodeId });
      await this.refresh();
    }
  }

  /** Lets a request finish rather than cancel it, or steady typing would never see an answer. */
  private refreshAfterEdit(): void {
    if (this.request) this.editedDuringRequest = true;
    else void this.refresh();
  }

  private async refresh(): Promise<void> {
    this.request?.cancel();
    this.request = undefined;
    this.editedDuringRequest = false;
    if (!this.view.visible) return;
    const request = (this.request = new vscode.CancellationTokenSource());
    const { query, pinned } = this;
    this.view.post({ type: 'busy' });
    const result = await this.fetch(query, request.token);
    request.dispose();
    if (this.request !== request) return;
    this.request = undefined;
    this.state = { type: 'state', query, pinned, result };
    this.view.post(this.state);
    if (this.graph) this.activity.watch(this.graph.root);
    if (this.editedDuringRequest || this.graph?.indexing) await this.refresh();
  }

  private async fetch(query: LineageQuery, token: vscode.CancellationToken): Promise<LineageResult> {
    const subject = this.currentSubject;
    if (!subject) return { kind: 'noNode' };
    // Once a node is drawn, its children must not vanish each time that an edit takes a while to index.
    const waitForIndex = subject.focusId !== undefined && this.graph?.focusId === subject.focusId;
    try {
      return await this.context.server.request(
        'headwater/lineage',
        { ...subject, query, waitForIndex, ref: chosenRef(subject.root) },
        token,
      );
    } catch (error) {
      return { kind: 'error', message: error instanceof Error ? error.message : String(error) };
    }
  }
}

/** In a properties file, the node under the cursor. Otherwise the file's node that is in focus, or its first. */
export async function subjectOf({ server }: Context, file: DbtFile, preferredId?: string): Promise<Subject> {
  const { root } = file;
  const uri = file.uri.toString();
  const editor = editorOf(file.uri);
  if (editor && isYaml(file)) {
    const { line, character } = editor.selection.active;
    // The request fails while the server restarts, and then the file's own nodes are used.
    const found = await server
      .request('headwater/nodeAt', { uri, position: { line, character } })
      .catch(() => null);
    if (found) return { root, focusId: found.nodeId };
  }
  // The tests of a properties file are not drawn.
  const nodes = file.nodes.filter(({ resourceType }) => !isYaml(file) || !resourceType.endsWith('test'));
  return { root, focusId: (nodes.find(({ id }) => id === preferredId) ?? nodes[0])?.id };
}

function isYaml({ uri }: DbtFile): boolean {
  return /\.ya?ml$/.test(uri.path);
}
