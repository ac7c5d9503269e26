import * as l10n from '@vscode/l10n';
import { adapterOf } from '../adapters';
import { currentTarget } from '../dbt';
import {
  isNewerThanCompared,
  NEWEST_COMPARED_DBT,
  type Problem,
  ProblemError,
  type Profile,
} from '../project';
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
    newestComparedDbt: newerDbtNotice(session) && NEWEST_COMPARED_DBT,
    notConnected: session.trusted ? session.consent.neededFor() : undefined,
    problem,
  };
}

/** Undefined unless the project's dbt is newer than any that the tests compare us with. */
export function newerDbtNotice({ dbt }: ProjectSession): string | undefined {
  if (dbt.kind !== 'python' || !isNewerThanCompared(dbt.installation.version)) return undefined;
  return l10n.t(
    'dbt {0} is newer than {1}, the newest that Headwater has been compared with. Previews may differ from what it compiles.',
    dbt.installation.version,
    NEWEST_COMPARED_DBT,
  );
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
