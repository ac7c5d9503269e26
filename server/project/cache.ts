import * as l10n from '@vscode/l10n';
import type { CacheFolder } from '../base/cache/folder';
import { digestOf } from '../base/cache/inputs';
import { ResultCache } from '../base/cache/results';
import { isVolatile, type Memo } from '../base/memo';
import { Dict, repr } from '../jinja';
import { hasSecretInUrl, holdsSecret, isSecretName } from '../protocol/secrets';
import { envReads } from './baseContext';
import type { Configuration } from './configuration';
import type { Indexes } from './indexes';
import { type PackageFile, searchedFolders } from './packages';
import type { Project } from './project';

/** The disk cache of one project, with the inputs that the index reads. */
export function projectCache(project: Project, current: Memo<Indexes>, folder?: CacheFolder): ResultCache {
  const showsSecret = (text: string): boolean => project.redact(text) !== text;
  const cache = new ResultCache(folder, {
    memo: current as Memo<unknown>,
    holdsSecret: showsSecret,
    key() {
      const { configuration } = project;
      const text = describeConfiguration(configuration);
      const hasSecret =
        showsSecret(text) || hasSecretInUrl(text) || holdsSecret('', configuration.options.vars ?? '');
      return hasSecret || isVolatile(current) ? undefined : digestOf(text);
    },
  });
  const { inputs } = cache;
  project.files.addInputs(inputs, (file) => project.watchedFiles().includes(file));
  inputs.add(
    'env',
    () => envReads(project.configuration.base.env),
    (value, name) =>
      value !== undefined && (isSecretName(name) || showsSecret(value)) ? undefined : JSON.stringify([value]),
  );
  // Each of these is a look-up in a list of all names, so a new file or name outdates only those who asked for it.
  inputs.add(
    'macro',
    () => project.indexes.macros.named,
    (macros) => JSON.stringify(macros.map(({ owner, span, code }) => [owner.root, owner.kind, span, code])),
  );
  const describeOrigin = (origin: PackageFile | undefined): string =>
    JSON.stringify([origin && { ...origin, package: origin.package.root }]);
  inputs.add('macro-file', () => project.indexes.macros.keysOfFile);
  inputs.add('node-origin', () => project.indexes.nodes.origin, describeOrigin);
  inputs.add('node-name', () => project.indexes.nodes.keysNamed);
  inputs.add('node-file', () => project.indexes.nodes.keysOfFile);
  inputs.add('yaml-origin', () => project.indexes.properties.origin, describeOrigin);
  inputs.add('yaml-name', () => project.indexes.properties.keysNaming);
  inputs.add('yaml-file', () => project.indexes.properties.keysInFile);
  inputs.add('yaml-unlisted', () => project.indexes.properties.unlistedKeys);
  inputs.add('alias', () => project.outlines.tablesWithAlias);
  return cache;
}

/** All that a render or a check can learn without reading a memo. It leaves out the profile's secret fields. */
function describeConfiguration(configuration: Configuration): string {
  const { files, options, profile, packages, installFolder, adapter, env } = configuration;
  const described = [
    [options.dbt, options.adapterFacts, configuration.flagInputs, configuration.target],
    // The record follows the installed adapter's source, which can change while dbt's version stays.
    [adapter, adapter.python !== undefined],
    [profile.file, profile.name, profile.targetName, profile.adapterType],
    JSON.stringify(profile.credentials, (key, value) => (isSecretName(key) ? undefined : value)),
    packages.map((owner) => [owner, searchedFolders(files, owner)]),
    [files.real(installFolder), configuration.problems, env.DBT_INDIRECT_SELECTION],
    // These switch on parts of dbt's validation.
    Object.keys(env).filter((name) => name.startsWith('DBT_ENV_PRIVATE') && env[name]),
    // Templates can convert to local time, and the titles of fixes are in the user's language.
    [new Intl.DateTimeFormat().resolvedOptions().timeZone, l10n.t('Run dbt deps')],
  ];
  return JSON.stringify(described, (_key, value) =>
    value instanceof Dict || typeof value === 'bigint' ? repr(value) : value,
  );
}
