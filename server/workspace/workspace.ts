import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { CacheFolder } from '../base/cache/folder';
import type { Change } from '../runs/host';
import { Files, findProjects, isInside, PROJECT_FILE } from '../project';
import { ProjectSession } from './session';
import type { Settings } from './settings';

export interface WorkspaceHost {
  env: Readonly<Record<string, string | undefined>>;
  /** The built `render.worker.ts`. */
  renderWorker?: URL;
  cacheFolder?: CacheFolder;
  /** Questions arise as the user types, so they need consent to connect. */
  needsConsent?: boolean;
  /** Told of faults in background work, which has no caller to throw to. */
  onError(error: unknown): void;
}

export interface Folder {
  path: string;
  settings: Settings;
}

interface WorkspaceEvents {
  configured: [];
  opened: [ProjectSession];
  closed: [ProjectSession];
  changed: [ProjectSession, Change];
  built: [ProjectSession];
}

/** A branch switch arrives as a stream of events: wait for a pause this long, but not for ever. */
const DISK_QUIET_MS = 75;
const DISK_LONGEST_WAIT_MS = 1000;

/** The projects under the editor's folders, as they come and go. All paths are real. */
export class Workspace extends EventEmitter<WorkspaceEvents> {
  readonly files = new Files();
  /** The files that have an editor buffer. */
  readonly openFiles = new Set<string>();
  /** The target to start each project on, by root. */
  readonly initialTargets = new Map<string, string>();
  storageDir = defaultStorageDir();
  private folders: readonly Folder[] = [];
  private trusted = false;
  private closing: Promise<void> | undefined;
  private readonly byRoot = new Map<string, ProjectSession>();
  private readonly changedFiles = new Set<string>();
  private diskBurst: { startedAt: number; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly host: WorkspaceHost) {
    super();
    this.setMaxListeners(0);
  }

  /** In an untrusted workspace nothing is spawned or connected. */
  async configure(folders: readonly Folder[], trusted: boolean): Promise<void> {
    this.folders = folders;
    this.trusted = trusted;
    for (const session of this.sessions()) {
      const folder = this.folderOf(session.root);
      if (folder) session.reconfigure({ settings: folder.settings, trusted });
    }
    await this.findSessions();
    this.emit('configured');
  }

  sessions(): ProjectSession[] {
    return [...this.byRoot.values()];
  }

  /** The innermost project around a file, or else one that reads it, as it does a linked package. */
  sessionFor(file: string): ProjectSession | undefined {
    const sessions = this.sessions().sort((a, b) => b.root.length - a.root.length);
    return (
      sessions.find((session) => isInside(file, session.root)) ??
      sessions.find((session) => session.project.owns(file))
    );
  }

  /** `undefined` closes the buffer. */
  setBuffer(file: string, text: string | undefined): void {
    this.files.setBuffer(file, text);
    if (text === undefined) this.openFiles.delete(file);
    else this.openFiles.add(file);
    for (const session of this.sessionsReading(file)) session.noteChange('edit', [file]);
  }

  saved(file: string): void {
    this.files.changedOnDisk(file);
    for (const session of this.sessionsReading(file)) session.noteSaved(file);
  }

  /** Answers are right at once; listeners hear of a burst of changes once. */
  changedOnDisk(files: readonly string[]): void {
    for (const file of files) {
      this.files.changedOnDisk(file);
      this.changedFiles.add(file);
    }
    const startedAt = this.diskBurst?.startedAt ?? Date.now();
    if (Date.now() - startedAt > DISK_LONGEST_WAIT_MS) return;
    clearTimeout(this.diskBurst?.timer);
    this.diskBurst = { startedAt, timer: setTimeout(() => this.endDiskBurst(), DISK_QUIET_MS) };
  }

  /** What the projects read that the editor's own watch on its folders does not cover. */
  watchedOutsideFolders(): { folder: string; pattern: string }[] {
    const isOutside = (file: string): boolean => !this.folderOf(file);
    return this.sessions().flatMap(({ project }) => [
      ...project
        .watchedFolders()
        .filter(isOutside)
        .map((folder) => ({ folder, pattern: '**/*' })),
      ...project
        .watchedFiles()
        .filter(isOutside)
        .map((file) => ({ folder: path.dirname(file), pattern: path.basename(file) })),
    ]);
  }

  /** Removes the secrets of every project. */
  redact(text: string): string {
    return this.sessions().reduce((redacted, session) => session.project.redact(redacted), text);
  }

  /** Stops every query and process. */
  close(): Promise<void> {
    clearTimeout(this.diskBurst?.timer);
    return (this.closing ??= this.configure([], this.trusted));
  }

  private endDiskBurst(): void {
    const files = [...this.changedFiles];
    this.changedFiles.clear();
    this.diskBurst = undefined;
    for (const session of this.sessions()) session.noteDiskChange(files);
    if (files.some((file) => this.mayHoldProject(file))) this.findSessions().catch(this.host.onError);
  }

  /** A folder that is moved or deleted is reported by its own name, not by the files in it. */
  private mayHoldProject(file: string): boolean {
    if (path.basename(file) === PROJECT_FILE) return true;
    if (this.sessions().some((session) => isInside(session.root, file))) return true;
    if (this.sessionFor(file)?.reads(file) === false) return false;
    return existsSync(file + path.sep);
  }

  private async findSessions(): Promise<void> {
    const roots = new Set(findProjects(this.folders.map((folder) => folder.path)));
    const gone = this.sessions().filter((session) => !roots.has(session.root));
    for (const root of roots) if (!this.byRoot.has(root)) this.openSession(root);
    await Promise.all(gone.map((session) => this.closeSession(session)));
  }

  private openSession(root: string): void {
    const folder = this.folderOf(root);
    if (!folder) return;
    const session = new ProjectSession(root, this.files, {
      ...this.host,
      settings: folder.settings,
      trusted: this.trusted,
      target: this.initialTargets.get(root),
      storageDir: projectStorageDir(this.storageDir, root),
    });
    session.on('changed', (change) => this.emit('changed', session, change));
    session.on('built', () => this.emit('built', session));
    this.byRoot.set(root, session);
    this.emit('opened', session);
    void session.learnAdapter();
  }

  private async closeSession(session: ProjectSession): Promise<void> {
    this.byRoot.delete(session.root);
    await session.close();
    this.emit('closed', session);
  }

  private sessionsReading(file: string): ProjectSession[] {
    return this.sessions().filter((session) => session.reads(file));
  }

  private folderOf(root: string): Folder | undefined {
    const around = this.folders.filter((folder) => isInside(root, folder.path));
    return around.sort((a, b) => b.path.length - a.path.length)[0];
  }
}

export function defaultStorageDir(): string {
  const { LOCALAPPDATA, XDG_STATE_HOME } = process.env;
  return path.join(XDG_STATE_HOME ?? LOCALAPPDATA ?? path.join(homedir(), '.local', 'state'), 'headwater');
}

export function projectStorageDir(storageDir: string, root: string): string {
  const hash = createHash('sha256').update(root).digest('hex').slice(0, 12);
  return path.join(storageDir, `${path.basename(root)}-${hash}`);
}
