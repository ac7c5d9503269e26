import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { adapterOf } from '../adapters';
import { installAdvice } from '../dbt';
import { type Problem, type Profile, PROJECT_FILE } from '../project';
import type { SetupCheck, SetupReport } from '../protocol/status';
import { WarehouseError } from '../warehouse';
import type { ProjectSession } from './session';
import { newerDbtNotice, readProfile } from './status';

type Finding = Omit<SetupCheck, 'topic'>;

const CONNECTION_TIMEOUT_MS = 60_000;
const PACKAGE_CODES = ['packages-not-installed', 'duplicate-package'];
const OTHER_DBT = { fusion: 'dbt Fusion', cloud: 'The dbt Cloud CLI', wrapper: 'A script that starts dbt' };

/** Checks each thing that a project needs in order to preview, execute and build. */
export async function checkSetup(session: ProjectSession, signal?: AbortSignal): Promise<SetupReport> {
  session.reconfigure();
  const { project } = session;
  const { profile, problem } = readProfile(session);
  const noProfile: Finding = { outcome: 'skipped', finding: l10n.t('This needs a profile.') };
  const checks: SetupCheck[] = [
    { topic: 'project', ...checkProject(session, problem) },
    { topic: 'dbt', ...checkDbt(session, profile) },
    { topic: 'profile', ...checkProfile(session, profile, problem) },
    { topic: 'adapter', ...(profile ? checkAdapter(session, profile) : noProfile) },
    { topic: 'connection', ...(profile ? await checkConnection(session, profile, signal) : noProfile) },
    { topic: 'packages', ...checkPackages(session) },
  ];
  return {
    projectName: project.name(),
    checks: checks.map((check) => ({ ...check, finding: project.redact(check.finding) })),
  };
}

function checkProject({ project }: ProjectSession, profileProblem: Problem | undefined): Finding {
  const problem = project.configuration.problems.find(
    (it) =>
      it.severity === 'error' &&
      it !== profileProblem &&
      ![...PACKAGE_CODES, 'missing-adapter'].includes(it.code),
  );
  if (!problem) return { outcome: 'passed', finding: path.join(project.root, PROJECT_FILE) };
  return { outcome: 'failed', finding: problem.message, fix: l10n.t('Correct {0}.', problem.place.file) };
}

function checkDbt(session: ProjectSession, profile: Profile | undefined): Finding {
  const { dbt } = session;
  if (dbt.kind === 'none') {
    const fix = installAdvice(profile?.adapterType);
    return { outcome: 'failed', finding: dbt.message.replace(installAdvice(), '').trim(), fix };
  }
  if (dbt.kind === 'python') {
    const { version, executable } = dbt.installation;
    const finding = l10n.t('dbt-core {0} at {1} (found through: {2})', version, executable, dbt.origin);
    const notice = newerDbtNotice(session);
    if (!notice) return { outcome: 'passed', finding };
    const fix = l10n.t('When in doubt, use the command Headwater: Compile with dbt.');
    return { outcome: 'warning', finding: `${finding}. ${notice}`, fix };
  }
  return {
    outcome: 'warning',
    finding: l10n.t(
      '{0} at {1}. It builds, with no live status, but its macros and adapters cannot be read.',
      OTHER_DBT[dbt.kind],
      dbt.executable,
    ),
    fix: l10n.t('For every feature, add dbt-core. {0}', installAdvice(profile?.adapterType)),
  };
}

function checkProfile(
  { project }: ProjectSession,
  profile: Profile | undefined,
  problem: Problem | undefined,
): Finding {
  if (profile) {
    return {
      outcome: 'passed',
      finding: l10n.t('Target {0} of {1}, in {2}', profile.targetName, profile.name, profile.file),
    };
  }
  const fixes: Record<string, string> = {
    'missing-profile': l10n.t(
      'Add the profile to profiles.yml in {0}, or name another folder in the setting headwater.profilesDir.',
      project.profilesDir(),
    ),
    'missing-env-var': l10n.t('Set the variable in {0}.', project.configuration.envFile),
    'unknown-target': l10n.t('Choose a target with the command Headwater: Switch Target.'),
  };
  const fix = fixes[problem?.code ?? ''] ?? l10n.t('Correct {0}.', problem?.place.file ?? 'profiles.yml');
  return { outcome: 'failed', finding: problem?.message ?? '', fix };
}

function checkAdapter({ dbt }: ProjectSession, { adapterType }: Profile): Finding {
  if (dbt.kind !== 'python') return { outcome: 'skipped', finding: l10n.t('This needs dbt-core.') };
  const version = dbt.adapters[adapterType];
  if (version === undefined) {
    const fix = l10n.t('Run "{0}".', `${dbt.installation.python} -m pip install dbt-${adapterType}`);
    return { outcome: 'failed', finding: l10n.t('dbt-{0} is not installed.', adapterType), fix };
  }
  if (adapterOf(adapterType).isVerified)
    return { outcome: 'passed', finding: `dbt-${adapterType} ${version}` };
  return {
    outcome: 'warning',
    finding: l10n.t(
      "dbt-{0} {1} is not verified: its previews have not been compared with dbt's.",
      adapterType,
      version,
    ),
    fix: l10n.t('When in doubt, use the command Headwater: Compile with dbt.'),
  };
}

async function checkConnection(
  session: ProjectSession,
  profile: Profile,
  cancel?: AbortSignal,
): Promise<Finding> {
  if (!session.trusted) {
    return {
      outcome: 'skipped',
      finding: l10n.t('The workspace is not trusted.'),
      fix: l10n.t('Trust it to let Headwater connect.'),
    };
  }
  const timeout = AbortSignal.timeout(CONNECTION_TIMEOUT_MS);
  const signal = cancel ? AbortSignal.any([cancel, timeout]) : timeout;
  const where = l10n.t('target {0} in {1}', profile.targetName, profile.file);
  try {
    await session.warehouse().query('select 1', { readOnly: true, signal });
    return { outcome: 'passed', finding: l10n.t('{0} answered "select 1".', profile.adapterType) };
  } catch (error) {
    if (cancel?.aborted || !(error instanceof WarehouseError)) throw error;
    const fixes: Partial<Record<WarehouseError['kind'], string>> = {
      authentication: l10n.t('Check the user and credentials of {0}.', where),
      setup: l10n.t('Mend the failures above, or correct {0}.', where),
    };
    return {
      outcome: 'failed',
      finding: timeout.aborted
        ? l10n.t('No answer came in {0} seconds.', CONNECTION_TIMEOUT_MS / 1000)
        : error.message,
      fix:
        fixes[error.kind] ??
        l10n.t('Check that the warehouse is running and can be reached, and the address of {0}.', where),
    };
  }
}

function checkPackages({ project }: ProjectSession): Finding {
  const problem = project.configuration.problems.find(({ code }) => PACKAGE_CODES.includes(code));
  if (problem) {
    const fix =
      problem.code === 'packages-not-installed'
        ? l10n.t('Run the command Headwater: Install Packages.')
        : l10n.t('Correct {0}.', problem.place.file);
    return { outcome: 'failed', finding: problem.message, fix };
  }
  const names = project.packages().flatMap(({ kind, name }) => (kind === 'installed' ? name : []));
  return { outcome: 'passed', finding: names.join(', ') || l10n.t('The project needs none.') };
}
