import { repr } from '../../jinja';
import { dictAt, type IndexedMacro, type Node, type Project, unique } from '../../project';
import { SECRET_PREFIX } from '../../project/baseContext';
import { dispatchName, macrosReachedFrom, sourceOf } from '../../project/macroUses';
import { secretsOf } from '../../project/secrets';
import { MASK } from '../../protocol/secrets';
import type { RunHost } from '../host';
import { digestOf } from './fingerprint';

/** A node's own settings. Its descriptions and columns count, as contracts and `persist_docs` send them. */
export function configDigest(project: Project, node: Node): string {
  const persistsDocs = dictAt(node.config, 'persist_docs').entries().length > 0;
  const hasContract = dictAt(node.config, 'contract').get('enforced') === true;
  const { values = null, columns = [] } = (hasContract && node.properties) || {};
  return digestOf([
    node.relationName,
    repr(node.config),
    repr([values, ...columns.map((column) => column.values)]),
    persistsDocs && [
      project.description(node),
      project.columns(node).map(({ name, description }) => [name, description]),
    ],
  ]);
}

/**
 * A digest of everything outside the model that affects its build: dbt, the connection, flags and overridden
 * macros.
 */
export function environmentDigest({ project, settings, dbt }: RunHost): string {
  const { configuration } = project;
  const { threads: _, ...connection } = project.profile().credentials;
  const macros = replacedMacros(project).map(sourceOf);
  const readsVars = macros.some((source) => /\bvar\s*\(/.test(source));
  // Windows ignores the case of a variable's name.
  const sources = process.platform === 'win32' ? macros.map((source) => source.toUpperCase()) : macros;
  const isReadByMacros = (name: string): boolean => sources.some((source) => source.includes(name));
  const variables = Object.entries(project.env()).filter(
    ([name]) =>
      /^(DBT_(?!ENV_SECRET)|PG(TZ|OPTIONS|DATESTYLE)$|TZ$)/.test(name) ||
      isReadByMacros(`'${name}'`) ||
      isReadByMacros(`"${name}"`),
  );
  const described = [
    dbt.kind === 'python' && dbt.installation.version,
    connection,
    settings.extraArguments,
    variables.toSorted(),
    repr(configuration.flagInputs.projectFlags),
    macros,
    projectHooks(project).map(({ rawCode }) => rawCode),
    readsVars && repr([configuration.cliVars, dictAt(configuration.root.values, 'vars')]),
  ];
  // Only the target's secrets are masked, so that a new password rebuilds nothing and a new salt does.
  const hidden = Object.entries(project.env()).filter(([name]) => name.startsWith(SECRET_PREFIX));
  const secrets = secretsOf(project.profile(), Object.fromEntries(hidden)).sort(
    (a, b) => b.length - a.length,
  );
  return digestOf(secrets.reduce((text, secret) => text.replaceAll(secret, MASK), JSON.stringify(described)));
}

/** `on-run-start` and `on-run-end`, which every run of dbt sends. */
export function projectHooks(project: Project): Node[] {
  return project.nodes().filter(({ resourceType }) => resourceType === 'operation');
}

/** The project's and its packages' versions of dbt's own macros, with the macros that those name. */
function replacedMacros(project: Project): IndexedMacro[] {
  const builtIn = new Set(
    project.macros().flatMap((macro) => (macro.owner.kind === 'builtin' ? dispatchName(macro) : [])),
  );
  const replacing = project
    .macros()
    .filter(({ owner }) => owner.kind !== 'builtin')
    .filter(
      (macro) =>
        macro.kind === 'materialization' || (macro.kind === 'macro' && builtIn.has(dispatchName(macro))),
    );
  const found = unique([...replacing, ...macrosReachedFrom(project, replacing.map(sourceOf))]);
  return found.toSorted((a, b) => a.id.localeCompare(b.id));
}
