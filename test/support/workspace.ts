import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { temporaryFolder, writeFiles } from '../../scripts/toolchain/temporary';
import type { ProjectSession } from '../../server/workspace/session';
import { defaultSettings, type Settings } from '../../server/workspace/settings';
import { Workspace } from '../../server/workspace/workspace';
import type { Node, Span } from '../../server/project';

/** Written unless the fixture has a file of that name. Nothing listens on the port. */
export const DEFAULT_FILES = {
  'dbt_project.yml': 'name: shop\nprofile: shop\n',
  'profiles.yml': `shop:
  target: dev
  outputs:
    dev: { type: trino, host: 127.0.0.1, port: 1, user: me, database: lake, schema: dev }
    prod: { type: trino, host: 127.0.0.1, port: 1, user: me, database: lake, schema: prod }
`,
};

export interface FixtureOptions {
  /** Such as `{ dbtPath: dbtPath() }`. By default no dbt is found. */
  settings?: Partial<Settings>;
  env?: Record<string, string>;
  /** False by default, so that nothing is spawned or connected. */
  trusted?: boolean;
}

export interface Fixture {
  root: string;
  workspace: Workspace;
  session: ProjectSession;
  /** Where `$0` was. */
  cursor: { file: string; offset: number };
  /** The absolute path of a file of the fixture. */
  path(file: string): string;
  node(name: string): Node;
  textOf(span: Span): string;
  /** Types into a file's buffer, without saving. */
  edit(file: string, text: string): void;
  /** Writes to the disk, or deletes for `undefined`, and tells the workspace as a watcher would. */
  write(file: string, text: string | undefined): void;
}

/**
 * Opens a project in a temporary folder, until the test ends. Each file starts at a line such as
 * `//- models/orders.sql`, and `$0` marks the cursor. The indentation of those lines is removed.
 */
export async function openFixture(text: string, options: FixtureOptions = {}): Promise<Fixture> {
  const { files, cursor } = parseFixture(text);
  const root = temporaryFolder({ ...DEFAULT_FILES, ...files });
  const home = temporaryFolder();
  const faults: unknown[] = [];
  const workspace = new Workspace({
    env: { HOME: home, USERPROFILE: home, DO_NOT_TRACK: '1', ...options.env },
    onError: (error) => faults.push(error),
  });
  workspace.storageDir = temporaryFolder();
  onTestFinished(async () => {
    await workspace.close();
    if (faults.length > 0) throw faults[0];
  });
  const settings = { ...defaultSettings, ...options.settings };
  await workspace.configure([{ path: root, settings }], options.trusted ?? false);
  const session = workspace.sessionFor(root);
  if (!session) throw new Error('The fixture has no project at its root.');
  return {
    root,
    workspace,
    session,
    get cursor() {
      if (!cursor) throw new Error('The fixture has no $0.');
      return { file: join(root, cursor.file), offset: cursor.offset };
    },
    path: (file) => join(root, file),
    node(name) {
      const [node] = session.project.nodesNamed(name);
      if (!node) throw new Error(`The fixture has no node named ${name}.`);
      return node;
    },
    textOf: (span) => (workspace.files.read(span.file) ?? '').slice(span.start, span.end),
    edit: (file, content) => workspace.setBuffer(join(root, file), content),
    write(file, content) {
      if (content === undefined) rmSync(join(root, file), { recursive: true });
      else writeFiles(root, { [file]: content });
      workspace.changedOnDisk([join(root, file)]);
    },
  };
}

export function parseFixture(text: string): {
  files: Record<string, string>;
  cursor?: { file: string; offset: number };
} {
  const indent = /^( *)\/\/- /m.exec(text)?.[1] ?? '';
  const [, ...parts] = text
    .replace(new RegExp(`^ {0,${indent.length}}`, 'gm'), '')
    .split(/^\/\/- (.+)\r?\n/m);
  const files: Record<string, string> = {};
  let cursor;
  for (let index = 0; index < parts.length; index += 2) {
    const [file = '', content = ''] = parts.slice(index, index + 2);
    if (content.includes('$0')) cursor = { file, offset: content.indexOf('$0') };
    files[file] = content.replace('$0', '');
  }
  return { files, cursor };
}
