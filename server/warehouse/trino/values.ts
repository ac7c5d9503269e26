import type { Cell } from '../types';

export interface DriverColumn {
  name: string;
  type: string;
  typeSignature?: TypeSignature;
}

/** Turns rows as Trino sends them into cells: binary from base64, and fields under their names. */
export function rowConverter(columns: readonly DriverColumn[]): (row: Cell[]) => Cell[] {
  return (row) => row.map((value, index) => convert(value, columns[index]?.typeSignature));
}

/** Replies are not checked this deep, so a value whose type is incomplete is left as it came. */
interface TypeSignature {
  rawType: string;
  arguments?: ({ value: unknown } | null)[];
}

interface Field {
  fieldName?: { name: string };
  typeSignature: TypeSignature;
}

function convert(value: Cell, type: TypeSignature | undefined): Cell {
  if (value === null || !type) return value;
  if (type.rawType === 'varbinary') return `0x${Buffer.from(String(value), 'base64').toString('hex')}`;
  if (typeof value !== 'object' || !Array.isArray(type.arguments)) return value;
  const parameters = type.arguments.map((argument) => argument?.value);
  const [first, second] = parameters as TypeSignature[];
  if (!Array.isArray(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [convert(key, first), convert(item, second)]),
    );
  }
  return type.rawType === 'row'
    ? convertFields(value, parameters as Field[])
    : value.map((item) => convert(item, first));
}

/** An object would lose fields that have no name, or share one. */
function convertFields(values: Cell[], fields: (Field | undefined)[]): Cell {
  const cells = values.map((value, index) => convert(value, fields[index]?.typeSignature));
  const names = fields.flatMap((field) => field?.fieldName?.name ?? []);
  if (new Set(names).size !== cells.length) return cells;
  return Object.fromEntries(names.map((name, index) => [name, cells[index] ?? null]));
}
