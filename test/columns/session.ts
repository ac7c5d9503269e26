import { ProjectSession } from '../../server/workspace/session';
import { defaultSettings } from '../../server/workspace/settings';
import { Files } from '../../server/project';
import { dbtPath, temporaryFolder } from '../support';

/** A trusted session on a project that holds its own profiles.yml. */
export function openSession(root: string): ProjectSession {
  const files = new Files();
  return new ProjectSession(files.real(root), files, {
    settings: { ...defaultSettings, dbtPath: dbtPath(), profilesDir: root },
    env: { ...process.env, DO_NOT_TRACK: '1' },
    trusted: true,
    isOneCommand: true,
    storageDir: temporaryFolder(),
    onError(error) {
      throw error;
    },
  });
}
