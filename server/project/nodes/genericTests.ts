import { adapterQuote } from '../../adapters';
import { Dict, repr, str, truthy, type Value } from '../../jinja';
import { md5, renderYamlScalar } from '../baseContext';
import type { Configuration } from '../configuration';
import type { PackageFile } from '../packages';
import { errorAt, ProblemError, problemFrom } from '../problems';
import { testsOf } from '../properties';
import type { Node, Problem, Properties, YamlPlace } from '../types';
import { dictAt, itemsOf, listify, mergeDicts, textAt, unique } from '../../base/values';
import { foldersOf } from './fileNodes';
import { parseNode } from './parse';
import { nothingCaptured, type Parser } from './renderer';

/** A model, seed, snapshot or source table with tests. */
export interface TestTarget {
  origin: PackageFile;
  id: string;
  fileKey: string;
  name: string;
  sourceName?: string;
  version?: Value;
  properties: Properties;
  tags: readonly string[];
  quotesColumns: boolean;
}

export interface TestParser extends Parser {
  /** dbt renders nothing for its own `unique` and `not_null`, so an overridden `ref` is not called. */
  isBuiltinTest(name: string, packageName: string): boolean;
}

export function parseGenericTests(
  parser: TestParser,
  target: TestTarget,
): { nodes: Node[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const parseAll = (owner: Properties['columns'][number], column?: Dict): Node[] =>
    testsOf(owner).flatMap(([test, place]) => {
      try {
        return parseTest(parser, target, test, place, column);
      } catch (error) {
        problems.push(problemFrom(error, place));
        return [];
      }
    });
  const nodes = [
    ...target.properties.columns.flatMap((column) => parseAll(column, column.values)),
    ...parseAll(target.properties),
  ];
  return { nodes, problems };
}

export const TEST_KWARGS = '_dbt_generic_test_kwargs';

function parseTest(
  parser: TestParser,
  target: TestTarget,
  written: Value,
  place: YamlPlace,
  column?: Dict,
): Node {
  const { configuration } = parser;
  const { origin } = target;
  const packageName = origin.package.name;
  const [fullName, kwargs] = readDefinition(
    configuration,
    written,
    place,
    column && columnNameOf(configuration, target, column),
  );
  const [, namespace, name] = /^(?:([a-zA-Z_]\w*)\.)?([a-zA-Z_]\w*)/.exec(fullName) ?? [];
  if (!name) throw invalid(place, `'${fullName}' is not the name of a test.`);
  if (kwargs.has('model')) throw invalid(place, `A test cannot have an argument named 'model'.`);
  kwargs.set('model', `{{ get_where_subquery(${callOf(target)}) }}`);

  const config = takeConfig(configuration, kwargs, packageName);
  const description = configuration.isAtLeast('1.9') ? take(kwargs, 'description') : undefined;
  const customName = take(kwargs, 'name');
  const kind = [namespace, target.sourceName && 'source', name].filter(Boolean).join('_');
  const [shortName, longName] = customName
    ? [str(customName), str(customName)]
    : synthesizeNames(kind, target, kwargs);
  if (shortName !== longName && !config.has('alias')) config.set('alias', shortName);

  const metadata = Dict.of({ namespace: namespace ?? null, name, kwargs });
  const columnTags = column
    ? [column, dictAt(column, 'config')].flatMap((each) => listify(each.get('tags')))
    : [];
  const isBuiltin = !namespace && parser.isBuiltinTest(name, packageName);
  const severity = isBuiltin && !configuration.isAtLeast('1.10') ? textAt(config, 'severity') : undefined;
  const ownConfig = {
    values: severity ? config.copy().set('severity', severity.toUpperCase()) : config,
    place,
  };
  const captured = nothingCaptured();
  if (isBuiltin || configuration.isAtLeast('1.8')) captured.configCalls.push(ownConfig);
  return parseNode(parser, {
    captured,
    identity: {
      id: `test.${packageName}.${longName}.${md5(longName + repr(hashable(metadata))).slice(-10)}`,
      resourceType: 'test',
      packageName,
      name: longName,
      fqn: [packageName, ...foldersOf(origin.originalFilePath).slice(1), longName],
      file: origin.file,
      path: `${shortName}.sql`,
      originalFilePath: origin.originalFilePath,
      rawCode: `{{ ${namespace ? `${namespace}.` : ''}test_${name}(**${TEST_KWARGS}) }}${configCall(config)}`,
      tags: unique([...target.tags, ...[...columnTags, ...listify(config.get('tags'))].map(str)]).sort(),
      properties: { values: Dict.of({ description: description ?? '' }), place, columns: [] },
      test: {
        name,
        namespace,
        kwargs,
        columnName: column && textAt(kwargs, 'column_name'),
        attachedTo: target.id,
        fileKey: target.fileKey,
      },
    },
    capture: isBuiltin
      ? () => {
          if (target.sourceName)
            captured.sources.push({ source: target.sourceName, table: target.name, place });
          else
            captured.refs.push({
              name: target.name,
              version: versionOf(target),
              writtenVersion: target.version,
              place,
            });
        }
      : undefined,
  });
}

function readDefinition(
  configuration: Configuration,
  written: Value,
  place: YamlPlace,
  columnName?: string,
): [string, Dict] {
  const definition = typeof written === 'string' ? new Dict([[written, new Dict()]]) : written;
  if (!(definition instanceof Dict)) throw invalid(place, 'A test must be a name or a mapping.');
  const isFlat = definition.has('test_name');
  const [[name, body] = []] = isFlat ? [[definition.get('test_name'), definition]] : definition.entries();
  if (!isFlat && definition.size !== 1)
    throw invalid(place, 'A test has one key, its name. Indent its arguments below it.');
  if (!(body instanceof Dict))
    throw invalid(place, `The arguments of the test '${str(name ?? '')}' must be a mapping.`);
  const kwargs = body.copy();
  kwargs.delete('test_name');
  if (columnName !== undefined) kwargs.set('column_name', columnName);
  const isNested = configuration.hasFlag('require_generic_test_arguments_property', '1.10.8');
  const nested = isNested ? take(kwargs, 'arguments') : undefined;
  return [str(name ?? ''), nested instanceof Dict ? mergeDicts(kwargs, nested) : kwargs];
}

function columnNameOf({ adapter }: Configuration, target: TestTarget, column: Dict): string {
  const name = textAt(column, 'name') ?? '';
  return truthy(column.get('quote') ?? target.quotesColumns) ? adapterQuote(adapter, name) : name;
}

function versionOf({ version }: TestTarget): string | undefined {
  return version === undefined ? undefined : str(version);
}

function callOf(target: TestTarget): string {
  const { name, sourceName } = target;
  const version = versionOf(target);
  if (sourceName) return `source('${sourceName}', '${name}')`;
  return version ? `ref('${name}', version='${version}')` : `ref('${name}')`;
}

const CONFIG_ARGUMENTS =
  'severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as sql_header meta database schema alias'.split(
    ' ',
  );

/** Moves what is config out of the arguments. The order shows in the test's raw code. */
function takeConfig(configuration: Configuration, kwargs: Dict, packageName: string): Dict {
  const nested = dictAt(kwargs, 'config').copy();
  const hasNested = kwargs.delete('config');
  const keys = CONFIG_ARGUMENTS.filter((key) => key !== 'sql_header' || configuration.isAtLeast('1.12'));
  const written = keys.map((key): [Value, Value] => {
    const beside = take(kwargs, key) ?? null;
    return [key, truthy(beside) || !hasNested ? beside : (take(nested, key) ?? null)];
  });
  if (configuration.isAtLeast('1.9')) written.push(...nested.entries());
  const scope = configuration.propertiesScope(packageName);
  const rendered = written.map(([key, value]): [Value, Value] => [
    key,
    typeof value === 'string' ? renderYamlScalar(value, scope) : value,
  ]);
  return new Dict(rendered.filter(([, value]) => value !== null));
}

function configCall(config: Dict): string {
  const literal = (value: Value): string =>
    typeof value === 'string' ? `"${value.replaceAll('"', '\\"')}"` : str(value);
  const settings = config.entries().map(([key, value]) => `${str(key)}=${literal(value)}`);
  return settings.length > 0 ? `{{ config(${settings.join(',')}) }}` : '';
}

/** The name that fits a table, and the whole one. */
function synthesizeNames(kind: string, target: TestTarget, kwargs: Dict): [string, string] {
  const parts = sortedEntries(kwargs)
    .filter(([key]) => key !== 'model')
    .flatMap(([, value]) => (value instanceof Dict ? value.values() : (itemsOf(value) ?? [value])))
    .map((part) => str(part).replace(/\W+/g, '_'));
  const tested = [target.sourceName, target.name, versionOf(target) && `v${versionOf(target)}`]
    .filter(Boolean)
    .join('_');
  const stem = `${kind}_${tested}`;
  const whole = `${stem}_${parts.join('__')}`;
  return [[...whole].length < 64 ? whole : `${[...stem].slice(0, 30).join('')}_${md5(whole)}`, whole];
}

function hashable(value: Value): Value {
  if (value instanceof Dict)
    return new Dict(sortedEntries(value).map(([key, item]) => [key, hashable(item)]));
  return Array.isArray(value) ? value.map(hashable) : str(value);
}

function sortedEntries(dict: Dict): [Value, Value][] {
  return dict.entries().sort(([a], [b]) => (str(a) < str(b) ? -1 : 1));
}

function take(dict: Dict, key: string): Value | undefined {
  const value = dict.get(key);
  dict.delete(key);
  return value;
}

function invalid(place: YamlPlace, message: string): ProblemError {
  return new ProblemError(errorAt(place, 'invalid-test', message));
}
