import { str, type Dict } from '../../../jinja';
import { dictsAt, listAt, textAt, unique, type Indexes, type Node } from '../../../project';

/** The columns that dbt takes for a model's key: by a constraint, or else by its tests of uniqueness. */
export function primaryKeyOf({ nodes }: Indexes, { id, properties }: Node): string[] {
  if (!properties) return [];
  const keyConstraint = (values: Dict): Dict | undefined =>
    dictsAt(values, 'constraints').find(([each]) => each.get('type') === 'primary_key')?.[0];
  const constraint = keyConstraint(properties.values);
  if (constraint) return listAt(constraint, 'columns').map(str).sort();
  const column = properties.columns.find(({ values }) => keyConstraint(values));
  if (column) return [textAt(column.values, 'name') ?? ''];

  const tests = nodes.inFile(properties.place.file).filter(({ test }) => test?.attachedTo === id);
  const columnsOf = (names: string[], among = tests): string[] =>
    among.flatMap(({ test }) => (test && names.includes(test.name) ? testedColumns(test.kwargs) : []));
  const [distinct, filled] = [columnsOf(UNIQUENESS), columnsOf(['not_null'])];
  const enabled = tests.filter((test) => test.enabled);
  const candidates = [distinct.filter((name) => filled.includes(name)), columnsOf(UNIQUENESS, enabled)];
  return unique(candidates.find((names) => names.length > 0) ?? distinct).sort();
}

export const UNIQUENESS = ['unique', 'unique_combination_of_columns'];

export function testedColumns(kwargs: Dict): string[] {
  const name = kwargs.get('column_name');
  const names = typeof name === 'string' ? [name] : listAt(kwargs, 'combination_of_columns');
  return names.filter((each) => typeof each === 'string');
}
