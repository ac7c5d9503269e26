import { Changes } from '../analysis/changes';
import type { ProjectSession } from './session';

/** A session's comparisons with git. It is made on first use, so a session that compares nothing pays nothing. */
export function changesOf(session: ProjectSession): Changes {
  const changes = all.get(session) ?? new Changes(session.analysis);
  all.set(session, changes);
  return changes;
}

const all = new WeakMap<ProjectSession, Changes>();
