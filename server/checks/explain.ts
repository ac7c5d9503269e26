import * as l10n from '@vscode/l10n';
import { installAdvice } from '../dbt';
import { type Place, type Project, type Span, warningAt } from '../project';
import { FALLBACK_ROOT } from '../project/dependencies';
import { INSTALL_PACKAGES_COMMAND } from '../protocol/checks';
import { symbolsOf } from '../analysis/symbols';
import { valueAt } from '../base/yaml';
import { lacksPackages, type UnknownName, unknownNamesIn } from './rules/names';
import { isInstalledFile } from '../project/ownership';
import type { Finding, Fix } from './types';

export interface Explained {
  findings: Finding[];
  /** What a model suffers from a fault that is reported in a macro. Shown only while the model is open. */
  echo?: Finding;
}

/** Gives a fault of the index or the compiler the weight that dbt gives it, its exact place and its fixes. */
export function explain(project: Project, finding: Finding): Explained {
  const { code, origin, place } = finding;
  if (project.configuration.mayBeEcho(finding)) return { findings: [] };
  // The index lets this pass so that previews go on, but dbt does not start.
  if (code === 'packages-not-installed')
    return { findings: [{ ...finding, severity: 'error', fixes: [runDeps()] }] };
  // These are our own limits, which dbt may not share.
  if (code === 'unsupported' || code === 'limit-exceeded')
    return { findings: [{ ...finding, severity: 'warning' }] };
  if (code === 'raised-by-template' && origin?.file === FALLBACK_ROOT) return missingDbt(project);
  const isInOwnMacro = origin !== undefined && !isInstalledFile(project, origin.file);
  if (code === 'jinja-syntax' && isInOwnMacro) return { findings: [], echo: finding };
  if (code !== 'jinja-undefined' && !code.startsWith('unknown-')) return { findings: [finding] };

  const unknown = unknownNameOf(project, finding, origin ?? place);
  if (!unknown) return { findings: [withInstall(project, finding)] };
  if (unknown.needsDbt) return missingDbt(project);
  const isDoubtful = unknown.mayBeBuiltin && !lacksPackages(project);
  const weighed = isDoubtful
    ? { severity: 'warning' as const, message: `${unknown.finding.message} ${NO_BUILTINS}` }
    : { severity: finding.severity };
  const exact = withInstall(project, { ...unknown.finding, ...weighed });
  if (!origin) return { findings: [exact] };
  const atCall = withInstall(project, { ...exact, place, origin, fixes: [] });
  return isInOwnMacro ? { findings: [exact], echo: atCall } : { findings: [atCall] };
}

const NO_BUILTINS = "It may be one of dbt's own: dbt or its adapter was not found.";

/** The same warning for every node that needs dbt's own macros, so that it is shown once. */
function missingDbt({ configuration: { root, profile, profileProblem } }: Project): Explained {
  const advice = installAdvice(profileProblem ? undefined : profile.adapterType);
  const message = `dbt-core was not found, so what uses its built-in tests and macros is not checked. ${advice}`;
  return { findings: [warningAt({ file: root.file, path: ['name'] }, 'missing-dbt', message)] };
}

/** The name that a render failed on, as it stands in the text. */
function unknownNameOf(project: Project, { code, message }: Finding, place: Place): UnknownName | undefined {
  const { start, end } = extentOf(project, place);
  const words = new Set(message.split(/[\s'.]+/));
  return unknownNamesIn(project, place.file).find(({ name, finding }) => {
    if (finding.code !== (code === 'jinja-undefined' ? 'unknown-macro' : code)) return false;
    if (finding.place.start < start || finding.place.end > end) return false;
    const spellings = [name, `test_${name}`];
    const isNamed = spellings.some((each) => words.has(each)) || message.includes(`'${name}'`);
    // Of `package.macro`, Jinja names the package when that is what is missing.
    return isNamed || [...words].some((word) => finding.message.includes(`'${word}.${name}'`));
  });
}

/** All of a YAML entry, where `locate` gives only its key. */
function extentOf(project: Project, place: Place): Pick<Span, 'start' | 'end'> {
  if (!('path' in place)) return place;
  const { yaml } = symbolsOf(project).document(place.file) ?? {};
  return valueAt(yaml, ...place.path) ?? valueAt(yaml, ...place.path.slice(0, -1)) ?? project.locate(place);
}

function withInstall(project: Project, finding: Finding): Finding {
  if (!lacksPackages(project) || finding.code === 'unknown-var') return finding;
  return { ...finding, fixes: [runDeps(), ...(finding.fixes ?? []).filter(({ command }) => !command)] };
}

function runDeps(): Fix {
  return { title: l10n.t('Run dbt deps'), command: { id: INSTALL_PACKAGES_COMMAND }, isPreferred: true };
}
