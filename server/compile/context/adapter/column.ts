import {
  bind,
  boundMethod,
  JinjaError,
  methodTable,
  PyObject,
  repr,
  str,
  unsupported,
  Dict,
  type Kwargs,
  type Value,
} from '../../../jinja';
import { define, listify } from '../../../project';
import { quote, type Dialect } from './dialect';
import { refuseUnwritten } from '../../../base/unwritten';

export interface ColumnFields {
  name: string;
  dtype: string;
  charSize?: Value;
  precision?: Value;
  scale?: Value;
  /** The attributes and answers that the adapter's own Python gave, for a column that came from it. */
  described?: Dict;
}

/** dbt's Column. */
export class Column extends PyObject {
  constructor(
    readonly dialect: Dialect,
    readonly fields: ColumnFields,
  ) {
    super();
  }

  static fromDescription(dialect: Dialect, name: string, rawType: string): Column {
    const unsized = dialect.columnTypes === 'trino' ? /^(?!varchar|char|decimal)/i : /^(array|map|row)/;
    if (dialect.type === 'trino' && unsized.test(rawType))
      return new Column(dialect, { name, dtype: rawType });
    const [, base = '', size = '', suffix = ''] = /^([^(]*)(?:\(([^)]+)\))?([\w ]*)/.exec(rawType) ?? [];
    const dtype = dialect.type === 'trino' ? base + suffix : base;
    const numbers = size ? size.split(',').map((part) => sizeOf(part, rawType)) : [];
    const [first, second] = numbers;
    return new Column(dialect, {
      name,
      dtype,
      ...(numbers.length === 2 ? { precision: first, scale: second } : { charSize: first }),
    });
  }

  get typeName(): string {
    return `${this.dialect.classPrefix}Column`;
  }

  get dataType(): string {
    const { dtype, charSize = null, precision = null, scale = null, described } = this.fields;
    const dataType = described?.get('data_type');
    if (dataType !== undefined) return str(dataType);
    const type = this.dialect.columnTypes;
    const lower = dtype.toLowerCase();
    const isUnsized =
      type === 'bigquery' ||
      (type === 'trino' && lower === 'varchar' && charSize === null) ||
      (type === 'postgres' && (lower === 'text' || (lower === 'character varying' && charSize === null)));
    if (isUnsized) return dtype;
    if (this.is('string')) return stringType(this.dialect, this.stringSize);
    return this.is('numeric') ? numericType(this.dialect, dtype, precision, scale) : dtype;
  }

  get stringSize(): bigint {
    const { dtype, charSize = null } = this.fields;
    if (!this.is('string'))
      throw new JinjaError('raised', 'Called string_size() on a column that is not a string');
    if (charSize !== null && dtype !== 'text') return BigInt(str(charSize));
    return this.dialect.columnTypes === 'trino' && dtype.toLowerCase() === 'varchar' ? 2147483646n : 256n;
  }

  is(family: keyof typeof FAMILIES): boolean {
    const answer = this.fields.described?.get(`is_${family}`);
    if (answer !== undefined) return answer === true;
    const types = FAMILIES[family] as Record<string, string>;
    return (types[this.dialect.columnTypes] ?? types.default ?? '')
      .split(',')
      .includes(this.fields.dtype.toLowerCase());
  }

  canExpandTo(other: Column): boolean {
    return (
      this.is('string') &&
      other.is('string') &&
      (this.dialect.type === 'bigquery' || other.stringSize > this.stringSize)
    );
  }

  override getAttr(name: string): Value | undefined {
    const { fields } = this;
    const described = fields.described?.get(name);
    if (described !== undefined) return METHODS.has(name) ? define(`${name}()`, () => described) : described;
    switch (name) {
      case 'name':
      case 'column':
        return fields.name;
      case 'dtype':
        return fields.dtype;
      case 'char_size':
        return fields.charSize ?? null;
      case 'numeric_precision':
        return fields.precision ?? null;
      case 'numeric_scale':
        return fields.scale ?? null;
      case 'quoted':
        return quote(this.dialect, fields.name);
      case 'data_type':
      case 'expanded_data_type':
        return this.dataType;
      case 'fields':
        if (isStruct(this)) throw unsupported("a struct column's fields");
        return this.dialect.type === 'duckdb' || this.dialect.type === 'bigquery' ? [] : undefined;
      case 'mode':
        return this.dialect.type === 'bigquery' ? 'NULLABLE' : undefined;
      default:
        return boundMethod(METHODS, this, name) ?? classAttribute(this.dialect, name);
    }
  }

  override equals(other: Value): boolean {
    return other instanceof Column && other.repr() === this.repr();
  }

  override repr(): string {
    const described = this.fields.described?.get('repr');
    if (described !== undefined) return str(described);
    if (this.dialect.type === 'bigquery')
      return `<BigQueryColumn ${this.fields.name} (${this.dataType}, NULLABLE)>`;
    const shown = PARAMETERS.map((name) => `${name}=${repr(this.getAttr(name) ?? null)}`);
    return `${this.typeName}(${[...shown, ...(this.dialect.type === 'duckdb' ? ['fields=[]'] : [])].join(', ')})`;
  }
}

/** `api.Column`. */
export class ColumnClass extends PyObject {
  readonly typeName = 'type';

  constructor(private readonly dialect: Dialect) {
    super();
  }

  override call(args: Value[], kwargs: Kwargs): Value {
    if (this.dialect.type === 'bigquery' && args.length + kwargs.size > 2)
      throw unsupported('making a BigQuery column with fields or a mode');
    const parameters = PARAMETERS.map((name, index) => (index < 2 ? name : `${name}?`));
    const [name = null, dtype = null, charSize, precision, scale] = bind('Column', parameters, args, kwargs);
    return new Column(this.dialect, { name: str(name), dtype: str(dtype), charSize, precision, scale });
  }

  override getAttr(name: string): Value | undefined {
    const attribute = classAttribute(this.dialect, name);
    if (attribute !== undefined || new Column(this.dialect, { name, dtype: '' }).getAttr(name) === undefined)
      return attribute;
    throw unsupported(`'${name}' of the class Column`);
  }
}

export function translateType({ typeLabels }: Dialect, type: string): string {
  return Object.hasOwn(typeLabels, type.toUpperCase()) ? (typeLabels[type.toUpperCase()] as string) : type;
}

export function stringType({ type }: Dialect, size: Value): string {
  return `${type === 'trino' ? 'varchar' : 'character varying'}(${str(size)})`;
}

const PARAMETERS = ['column', 'dtype', 'char_size', 'numeric_precision', 'numeric_scale'];

const FAMILIES = {
  string: { default: 'text,character varying,character,varchar', trino: 'varchar,char', bigquery: 'string' },
  numeric: { default: 'numeric,decimal', trino: 'decimal', bigquery: 'numeric' },
  float: {
    default: 'real,float4,float,double precision,float8,double',
    trino: 'real,double precision,double',
    duckdb: 'real,float,float4,float8,double',
    bigquery: 'float64',
  },
  integer: {
    default: 'smallint,integer,bigint,smallserial,serial,bigserial,int2,int4,int8,serial2,serial4,serial8',
    trino: 'tinyint,smallint,integer,int,bigint',
    duckdb:
      'tinyint,smallint,integer,bigint,hugeint,utinyint,usmallint,uinteger,ubigint,int1,int2,int4,int8,short,int,signed,long',
    bigquery: 'int64',
  },
};

const METHODS = methodTable<Column>({
  'is_string()': (self) => self.is('string'),
  'is_numeric()': (self) => self.is('numeric'),
  'is_float()': (self) => self.is('float'),
  'is_integer()': (self) => self.is('integer'),
  'is_number()': (self) => self.is('integer') || self.is('numeric') || self.is('float'),
  'string_size()': (self) => self.stringSize,
  'can_expand_to(other_column)': (self, [other]) => other instanceof Column && self.canExpandTo(other),
  'literal(value)': (self, [value = null]) =>
    self.dialect.type === 'bigquery'
      ? `cast(${str(value)} as ${self.fields.dtype})`
      : `${str(value)}::${self.dataType}`,
  'is_struct()': (self) => isStruct(self),
  'flatten()': (self) => {
    if (self.dialect.type === 'bigquery') return leavesOf(self, self.fields.name);
    if (isStruct(self)) throw unsupported('flattening a struct column');
    return [self];
  },
});

/** The innermost fields of a BigQuery record, each under its dotted path. */
function leavesOf(column: Column, name: string): Column[] {
  const fields = listify(column.getAttr('fields')).filter((field) => field instanceof Column);
  if (fields.length > 0) return fields.flatMap((field) => leavesOf(field, `${name}.${field.fields.name}`));
  const described = column.fields.described?.copy();
  described?.set(
    'repr',
    column.repr().replace(` ${column.fields.name} `, () => ` ${name} `),
  );
  for (const key of ['name', 'quoted']) described?.delete(key);
  return [new Column(column.dialect, { ...column.fields, name, described })];
}

function isStruct({ fields }: Column): boolean {
  return /^(struct|record)/i.test(fields.dtype);
}

function classAttribute(dialect: Dialect, name: string): Value | undefined {
  switch (name) {
    case 'translate_type':
      return define('translate_type(dtype)', (type = null) => translateType(dialect, str(type)));
    case 'create':
      return define(
        'create(name, label_or_dtype)',
        (column = null, type = null) =>
          new Column(dialect, { name: str(column), dtype: translateType(dialect, str(type)) }),
      );
    case 'from_description':
      return define('from_description(name, raw_data_type)', (column = null, type = null) =>
        Column.fromDescription(dialect, str(column), str(type)),
      );
    case 'string_type':
      return define('string_type(size)', (size = null) => stringType(dialect, size));
    case 'numeric_type':
      return define('numeric_type(dtype, precision, scale)', (type = null, precision = null, scale = null) =>
        numericType(dialect, str(type), precision, scale),
      );
    case 'TYPE_LABELS':
      return Dict.of(dialect.typeLabels);
    default:
      return refuseUnwritten('Column', name);
  }
}

function numericType({ type }: Dialect, dtype: string, precision: Value, scale: Value): string {
  return precision === null || scale === null || type === 'bigquery'
    ? dtype
    : `${dtype}(${str(precision)},${str(scale)})`;
}

function sizeOf(text: string, rawType: string): bigint {
  if (/^\s*\d+\s*$/.test(text)) return BigInt(text);
  throw new JinjaError('raised', `Could not interpret the data type "${rawType}"`);
}
