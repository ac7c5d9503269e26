import { adapterOf } from '../adapters';
import { currentTarget } from '../dbt';
import { type Problem, ProblemError, type Profile } from '../project';
import type { Status } from '../protocol/status';
import { isProtected } from '../runs/build/job';
import type { ProjectSession } from './session';

export function statusOf(session: ProjectSession): Omit<Status, 'problem'> & { problem?: Problem } {
  const { project, dbt } = session;
  const { profile, problem } = readProfile(session);
  return {
    projectName: project.name(),
    target: currentTarget(project),
    targets: project.targetNames().map((name) => ({ name, isProtected: isProtected(session, name) })),
    adapter: profile && { type: profile.adapterType, isVerified: adapterOf(profile.adapterType).isVerified },
    dbt:
      dbt.kind === 'none'
        ? { kind: dbt.kind }
        : { kind: dbt.kind, ...versionAndPath(dbt.kind === 'python' ? dbt.installation : dbt) },
    problem,
  };
}

/** The profile, or why there is none. */
export function readProfile({ project }: ProjectSession): { profile?: Profile; problem?: Problem } {
  try {
    return { profile: project.profile() };
  } catch (error) {
    if (error instanceof ProblemError) return { problem: error.problem };
    throw error;
  }
}

function versionAndPath({ version, executable }: Omit<Status['dbt'], 'kind'>): Omit<Status['dbt'], 'kind'> {
  return { version, executable };
}
