/** The deprecations in how a generic test is written. */
import * as l10n from '@vscode/l10n';
import { Dict, str, truthy, type Value } from '../../jinja';
import { dictsAt, type Entry, type KeyPath, listAt, type Project } from '../../project';
import type { KeyDeprecation } from './schemas';
import type { DeprecationFix } from './types';

const OWN_KEYS = ['config', 'column_name', 'description', 'name', 'test_name', 'arguments'];
/** dbt takes these for config wherever they stand. */
const CONFIG_KEYS =
  'severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as meta database schema alias'.split(
    ' ',
  );

export function testDeprecations(project: Project, { section, values, place }: Entry): KeyDeprecation[] {
  const isTested = ['models', 'seeds', 'snapshots', 'sources'].includes(section);
  return isTested
    ? testsBelow(values, place.path).flatMap(([test, path]) => inTest(project, test, path))
    : [];
}

function testsBelow(owner: Dict, path: KeyPath): [Dict, KeyPath][] {
  const listed = (key: string): [Dict, KeyPath][] =>
    dictsAt(owner, key).map(([item, index]) => [item, [...path, key, index]]);
  return [
    ...listed(listAt(owner, 'tests').length > 0 ? 'tests' : 'data_tests'),
    ...['tables', 'versions', 'columns'].flatMap(listed).flatMap(([inner, at]) => testsBelow(inner, at)),
  ];
}

function inTest({ configuration }: Project, test: Dict, item: KeyPath): KeyDeprecation[] {
  const isFlat = test.has('test_name');
  const [name, body]: (Value | undefined)[] = isFlat
    ? [test.get('test_name'), test]
    : (test.entries()[0] ?? []);
  if (!(body instanceof Dict) || typeof name !== 'string' || (!isFlat && test.size > 1)) return [];
  const mapping = isFlat ? item : [...item, name];
  const path = isFlat ? [...item, 'test_name'] : mapping;
  if (!configuration.hasFlag('require_generic_test_arguments_property', '1.10.8')) {
    const message = `'${name}' gets 'arguments' as one argument while require_generic_test_arguments_property is off. dbt deprecates that.`;
    return body.has('arguments')
      ? [{ event: 'ArgumentsPropertyInGenericTestDeprecation', message, path }]
      : [];
  }
  const loose = body
    .keys()
    .map(str)
    .filter((key) => !OWN_KEYS.includes(key));
  const configs = loose.filter((key) => CONFIG_KEYS.includes(key));
  const args = loose.filter((key) => !CONFIG_KEYS.includes(key));
  const fix: DeprecationFix = {
    title:
      args.length > 0
        ? l10n.t("Move the arguments of '{0}' under 'arguments'", name)
        : l10n.t("Move '{0}' under '{1}'", configs.join("', '"), 'config'),
    moves: loose.map((key) => ({
      from: [...mapping, key],
      to: [args.includes(key) ? 'arguments' : 'config', key],
    })),
    // Beside a `config`, dbt drops a config that is false or empty.
    keepsManifest: !body.has('config') || configs.every((key) => truthy(body.get(key) ?? null)),
  };
  const reportsConfigs = configuration.isAtLeast('1.12');
  const misplaced = (reportsConfigs ? configs : []).map((key): KeyDeprecation => {
    const message = `dbt deprecates '${key}' here. It belongs under 'config'.`;
    return { event: 'PropertyMovedToConfigDeprecation', message, path: [...mapping, key], fix };
  });
  if (truthy(body.get('arguments') ?? null) || (reportsConfigs ? args : loose).length === 0) return misplaced;
  const message =
    args.length > 0
      ? `dbt deprecates arguments directly below '${name}'. They belong under 'arguments'.`
      : `dbt deprecates configs directly below '${name}'. They belong under 'config'.`;
  return [...misplaced, { event: 'MissingArgumentsPropertyInGenericTestDeprecation', message, path, fix }];
}
