import { runOrThrow } from '../../scripts/toolchain/processes';

export async function git(root: string, ...args: string[]): Promise<string> {
  const settings = [
    'user.name=Test',
    'user.email=test@example.com',
    'commit.gpgSign=false',
    'core.autocrlf=false',
  ];
  const { stdout } = await runOrThrow('git', [...settings.flatMap((it) => ['-c', it]), ...args], {
    cwd: root,
  });
  return stdout.trim();
}

/** Makes the folder a repository if it is none. Gives the commit. */
export async function commitAll(root: string): Promise<string> {
  await git(root, 'init', '--quiet', '--initial-branch', 'main');
  await git(root, 'add', '--all');
  await git(root, 'commit', '--quiet', '--allow-empty', '--message', 'Work');
  return git(root, 'rev-parse', 'HEAD');
}
