/** The places outside SQL where a column's name can be completed. */
import { listOf, pairsOf, scalarAt, valueAt, type YamlNode } from '../../base/yaml';
import { described, type Owner, ownerOfFixture, ownerOfValue } from '../semantics/columnOwners';
import { PLACEHOLDER, type YamlCursor } from './yamlCursor';

export interface ColumnPlace extends Owner {
  /** The names that the list or mapping has already. */
  taken: string[];
  isKey?: boolean;
  /** In the first line of a CSV text, where no YAML quotes may be added. */
  isText?: boolean;
}

export function columnPlaceAt(cursor: YamlCursor): ColumnPlace | undefined {
  const { document, path, isKey } = cursor;
  if (document.kind !== 'properties') return undefined;
  if (path[0] === 'unit_tests') return inUnitTest(cursor);
  const keys = path.slice(2).filter((step) => typeof step === 'string');
  const parent = valueAt(document.yaml, ...path.slice(0, -1));
  if (isKey) {
    const isTyped = keys.at(-2) === 'column_types' && keys.at(-3) === 'config';
    return isTyped ? { ...described(document, path), taken: keysOf(parent), isKey } : undefined;
  }
  const owner = ownerOfValue(document, path, keys);
  const siblings =
    keys.at(-1) === 'name'
      ? listOf(valueAt(document.yaml, ...path.slice(0, -2))).map((item) => valueAt(item, 'name'))
      : listOf(parent);
  const taken = siblings.flatMap((item) => (item?.type === 'scalar' ? item.value : []));

  return owner
    ? { ...owner, taken, isText: !cursor.isWholeScalar || cursor.scalar.style !== 'plain' }
    : undefined;
}

function inUnitTest({ document, path, isKey, mayBeFirstKey, scalar }: YamlCursor): ColumnPlace | undefined {
  const rows = path[2] === 'given' ? 4 : 3;
  if (path[rows] !== 'rows' || (path[2] !== 'given' && path[2] !== 'expect')) return undefined;
  const fixture = valueAt(document.yaml, ...path.slice(0, rows));
  const model = scalarAt(document.yaml, ...path.slice(0, 2), 'model')?.value ?? '';
  const owner = ownerOfFixture(document.packageName, model, scalarAt(fixture, 'input')?.value);
  if ((isKey && path.length === rows + 3) || (mayBeFirstKey && path.length === rows + 2))
    return { ...owner, taken: keysOf(valueAt(document.yaml, ...path.slice(0, rows + 2))), isKey: true };
  if (isKey || path.length !== rows + 1) return undefined;
  const before = scalar.value.slice(0, scalar.value.indexOf(PLACEHOLDER));
  const taken = namesInFixture(scalarAt(fixture, 'format')?.value, scalar.value, before);
  return taken && { ...owner, taken, isText: true };
}

/** The names that a fixture's text has, if a column is named where `before` ends: in a CSV header or an alias. */
export function namesInFixture(
  format: string | undefined,
  text: string,
  before: string,
): string[] | undefined {
  if (format === 'sql') return /\bas\s+$/i.test(before) ? [] : undefined;
  if (format !== 'csv' || before.trimStart().includes('\n')) return undefined;
  return (/.*/.exec(text.trimStart())?.[0] ?? '').split(',').map((name) => name.trim());
}

function keysOf(mapping: YamlNode | undefined): string[] {
  return pairsOf(mapping).map(({ key }) => key.value);
}
