import { testedColumns, UNIQUENESS } from '../../compile/context/fields/primaryKey';
import { str } from '../../jinja';
import { dictsAt, listAt, listify, textAt } from '../../project';
import type { Dict } from '../../jinja';
import type { DataComparisonPlan } from '../../protocol/compareData';
import type { Side } from './sides';

export type Key = Pick<DataComparisonPlan, 'key' | 'keySource'>;

/** The chosen columns, or else the first of the node's own keys that has only columns of both sides. */
export function keyOf(
  sides: readonly Side[],
  columns: readonly string[],
  chosen: readonly string[] | undefined,
): Key {
  const spelt = (name: string): string | undefined =>
    columnNamed(columns, name) ?? columnNamed(columns, name.trim().replace(/^["`](.*)["`]$/, '$1'));
  const unknown = chosen?.find((name) => spelt(name) === undefined);
  if (unknown !== undefined)
    throw new Error(`The key "${unknown}" is not a column of both sides. These are: ${columns.join(', ')}.`);
  const found = chosen
    ? { key: chosen, keySource: 'chosen' as const }
    : sides.flatMap(declaredKeys).find(({ key }) => key.length > 0 && key.every(spelt));
  return { key: [...new Set(found?.key.flatMap((name) => spelt(name) ?? []))], keySource: found?.keySource };
}

/** Warehouses fold the case of a name that is not quoted, so an exact match is only preferred. */
export function columnNamed(columns: readonly string[], name: string): string | undefined {
  return (
    columns.find((each) => each === name) ?? columns.find((each) => each.toLowerCase() === name.toLowerCase())
  );
}

function declaredKeys({ project, node }: Side): Key[] {
  const { config, properties, id } = node;
  const uniqueKey = listify(config.get('unique_key')).flatMap((each) => str(each).split(','));
  const primaryKeys = (values: Dict): Dict[] =>
    dictsAt(values, 'constraints').flatMap(([each]) => (each.get('type') === 'primary_key' ? [each] : []));
  const constraints = [
    ...(properties ? primaryKeys(properties.values) : []).map((each) => listAt(each, 'columns').map(str)),
    ...(properties?.columns ?? []).flatMap(({ values }) =>
      primaryKeys(values).map(() => [textAt(values, 'name') ?? '']),
    ),
  ];
  // A test with a `where` says nothing of the other rows.
  const tests = project
    .children(node)
    .flatMap(({ test, config: own }) => (test?.attachedTo === id && !textAt(own, 'where') ? [test] : []));
  const filled = tests
    .filter(({ name }) => name === 'not_null')
    .flatMap(({ kwargs }) => testedColumns(kwargs));
  const mayBeNull = (key: string[]): number => Number(!key.every((name) => filled.includes(name)));
  const tested = tests
    .filter(({ name }) => UNIQUENESS.includes(name))
    .map(({ kwargs }) => testedColumns(kwargs));
  return [
    { key: uniqueKey, keySource: 'unique_key' },
    ...constraints.map((key): Key => ({ key, keySource: 'constraint' })),
    ...tested.sort((a, b) => mayBeNull(a) - mayBeNull(b)).map((key): Key => ({ key, keySource: 'test' })),
  ];
}
