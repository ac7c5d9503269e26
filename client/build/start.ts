import * as vscode from 'vscode';
import type { BuildJob, BuildRequest, BuildResult } from '../../server/protocol/build';
import type { Context } from '../context';
import { runInTask } from './task';

/** Saves, asks if it must, and runs dbt in a task. Gives the result once dbt has ended. */
export async function startBuild(
  context: Context,
  request: BuildRequest,
  { quiet = false } = {},
): Promise<BuildResult | undefined> {
  const first = await prepare(context, request);
  let isRerun = false;
  return runInTask(context, { title: first.title, root: first.root, quiet }, async (runId, token) => {
    // Rerun Last Task starts here, perhaps on another target.
    const job = isRerun ? await prepare(context, request) : first;
    isRerun = true;
    return context.server.request('headwater/build', { runId, job }, token);
  });
}

/** Throws a `CancellationError` when the user declines to build on a protected target. */
export async function prepare(context: Context, request: BuildRequest): Promise<BuildJob> {
  const { job, projectName, needsConfirmation } = await context.server.request(
    'headwater/prepareBuild',
    request,
  );
  if (needsConfirmation) {
    const target = job.target ?? '';
    const answer = await vscode.window.showWarningMessage(
      vscode.l10n.t('Run on the protected target "{0}"?', target),
      {
        modal: true,
        detail: vscode.l10n.t('{0} can change the tables of {1} there.', job.title, projectName),
      },
      vscode.l10n.t('Run on {0}', target),
    );
    if (!answer) throw new vscode.CancellationError();
  }
  await saveProject(context, job.root);
  return job;
}

/** dbt reads the disk, so what the previews show must be there first. */
export async function saveProject(context: Context, root: string): Promise<void> {
  const projectOf = async (uri: vscode.Uri): Promise<string | undefined> =>
    (await context.server.request('headwater/describeFile', { uri: uri.toString() }))?.projectUri;
  const project = await projectOf(vscode.Uri.file(root));
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || document.uri.scheme !== 'file') continue;
    if (!document.uri.path.endsWith('/profiles.yml') && (await projectOf(document.uri)) !== project) continue;
    if (!(await save(document))) {
      const name = vscode.workspace.asRelativePath(document.uri);
      throw new Error(vscode.l10n.t('{0} could not be saved, so dbt was not started.', name));
    }
  }
}

const OTHER_SAVE_TIMEOUT_MS = 10_000;

/** VS Code refuses a save while another is formatting the file, and it starts one itself for each run of tests. */
async function save(document: vscode.TextDocument): Promise<boolean> {
  if ((await document.save()) || !document.isDirty) return true;
  return new Promise((resolve) => {
    const end = (isSaved: boolean): void => {
      clearTimeout(timeout);
      listener.dispose();
      resolve(isSaved);
    };
    const timeout = setTimeout(() => end(!document.isDirty), OTHER_SAVE_TIMEOUT_MS);
    const listener = vscode.workspace.onDidSaveTextDocument((saved) => saved === document && end(true));
  });
}
