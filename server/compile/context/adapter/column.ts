import { type AdapterRecord, quote, type TypeFamily } from '../../../adapters';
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
import { define, type Json, listify } from '../../../project';
import { refuseUnwritten } from '../../../base/unwritten';
import { fromPython, toPython, type Transferable } from './python';
import { callPython, delegatesToPython, pythonMember } from './sandbox';

export interface ColumnFields {
  name: string;
  dtype: string;
  charSize?: Value;
  precision?: Value;
  scale?: Value;
  /** For a column that came from the adapter's own Python. */
  described?: DescribedColumn;
}

/** Its attributes, and the results of its most used properties and methods. */
export type DescribedColumn = Record<'fields' | 'answers', Record<string, Json>>;

/** dbt's Column. */
export class Column extends PyObject implements Transferable {
  constructor(
    readonly adapter: AdapterRecord,
    readonly fields: ColumnFields,
  ) {
    super();
  }

  static fromPython(adapter: AdapterRecord, described: DescribedColumn): Column {
    const field = (name: string): Value => fromPython(adapter, described.fields[name] ?? null);
    const sizes = {
      charSize: field('char_size'),
      precision: field('numeric_precision'),
      scale: field('numeric_scale'),
    };
    return new Column(adapter, {
      name: str(field('column')),
      dtype: str(field('dtype')),
      ...sizes,
      described,
    });
  }

  /** A column of a table, whose type is spelled as in the warehouse. */
  static ofType(adapter: AdapterRecord, name: string, type: string): Column {
    // The brackets of a nested type hold no size.
    const isSized = !adapter.keepsSizeInType && /^[\w ]+\([\d, ]+\)[\w ]*$/.test(type);
    if (delegatesToPython(adapter))
      return callPython(adapter, 'Column', isSized ? 'from_description' : '__call__', [name, type]) as Column;
    return isSized ? Column.fromDescription(adapter, name, type) : new Column(adapter, { name, dtype: type });
  }

  static fromDescription(adapter: AdapterRecord, name: string, rawType: string): Column {
    if (adapter.unparsedTypes?.test(rawType)) return new Column(adapter, { name, dtype: rawType });
    const [, base = '', size = '', suffix = ''] = /^([^(]*)(?:\(([^)]+)\))?([\w ]*)/.exec(rawType) ?? [];
    const dtype = adapter.keepsTypeSuffix ? base + suffix : base;
    const numbers = size ? size.split(',').map((part) => sizeOf(part, rawType)) : [];
    const [first, second] = numbers;
    return new Column(adapter, {
      name,
      dtype,
      ...(numbers.length === 2 ? { precision: first, scale: second } : { charSize: first }),
    });
  }

  toPython(): Json {
    const { name, dtype, charSize = null, precision = null, scale = null, described } = this.fields;
    const sizes = {
      char_size: toPython(charSize),
      numeric_precision: toPython(precision),
      numeric_scale: toPython(scale),
    };
    return { $column: { fields: { ...sizes, ...described?.fields, column: name, dtype } } };
  }

  get typeName(): string {
    return this.adapter.classNames?.Column ?? `${this.adapter.title}Column`;
  }

  get dataType(): string {
    const { dtype, charSize = null, precision = null, scale = null, described } = this.fields;
    if (described) return String(described.answers.data_type);
    if (this.adapter.ignoresSizes || this.adapter.omitsSize?.(dtype.toLowerCase(), charSize !== null))
      return dtype;
    if (this.is('string')) return stringType(this.adapter, this.stringSize);
    return this.is('numeric') ? numericType(this.adapter, dtype, precision, scale) : dtype;
  }

  get stringSize(): bigint {
    const { dtype, charSize = null } = this.fields;
    if (!this.is('string'))
      throw new JinjaError('raised', 'Called string_size() on a column that is not a string');
    if (charSize !== null && dtype !== 'text') return BigInt(str(charSize));
    return dtype.toLowerCase() === 'varchar' ? this.adapter.varcharSize : 256n;
  }

  is(family: TypeFamily): boolean {
    const { described } = this.fields;
    if (described) return described.answers[`is_${family}`] === true;
    const types = this.adapter.typeFamilies[family] ?? FAMILIES[family];
    return types.split(',').includes(this.fields.dtype.toLowerCase());
  }

  canExpandTo(other: Column): boolean {
    return (
      this.is('string') &&
      other.is('string') &&
      (this.adapter.ignoresSizes || other.stringSize > this.stringSize)
    );
  }

  override getAttr(name: string): Value | undefined {
    const { adapter, fields } = this;
    if (name === 'name' || name === 'column') return fields.name;
    const known = [fields.described?.answers, fields.described?.fields].find(
      (each) => each && Object.hasOwn(each, name),
    );
    if (known) {
      const value = fromPython(adapter, known[name] ?? null);
      return METHODS.has(name) ? define(`${name}()`, () => value) : value;
    }
    if (delegatesToPython(adapter)) return pythonMember(adapter, this.toPython(), name);
    switch (name) {
      case 'dtype':
        return fields.dtype;
      case 'char_size':
        return fields.charSize ?? null;
      case 'numeric_precision':
        return fields.precision ?? null;
      case 'numeric_scale':
        return fields.scale ?? null;
      case 'quoted':
        return quote(this.adapter, fields.name);
      case 'data_type':
      case 'expanded_data_type':
        return this.dataType;
      case 'fields':
        if (isStruct(this)) throw unsupported("a struct column's fields");
        return this.adapter.columnFields.includes(name) ? [] : undefined;
      case 'mode':
        return this.adapter.columnFields.includes(name) ? 'NULLABLE' : undefined;
      default:
        return boundMethod(METHODS, this, name) ?? classAttribute(this.adapter, name);
    }
  }

  override equals(other: Value): boolean {
    return other instanceof Column && other.repr() === this.repr();
  }

  override str(): string {
    return String(this.fields.described?.answers.__str__ ?? this.repr());
  }

  override repr(): string {
    if (this.fields.described) return String(this.fields.described.answers.__repr__);
    const { columnRepr, columnFields } = this.adapter;
    if (columnRepr) return columnRepr(this.fields.name, this.dataType);
    const shown = PARAMETERS.map((name) => `${name}=${repr(this.getAttr(name) ?? null)}`);
    return `${this.typeName}(${[...shown, ...(columnFields.includes('fields') ? ['fields=[]'] : [])].join(', ')})`;
  }
}

/** `api.Column`. */
export class ColumnClass extends PyObject {
  readonly typeName = 'type';

  constructor(private readonly adapter: AdapterRecord) {
    super();
  }

  override call(args: Value[], kwargs: Kwargs): Value {
    if (delegatesToPython(this.adapter)) return callPython(this.adapter, 'Column', '__call__', args, kwargs);
    if (this.adapter.columnFields.includes('mode') && args.length + kwargs.size > 2)
      throw unsupported(`making a ${this.adapter.title} column with fields or a mode`);
    const parameters = PARAMETERS.map((name, index) => (index < 2 ? name : `${name}?`));
    const [name = null, dtype = null, charSize, precision, scale] = bind('Column', parameters, args, kwargs);
    return new Column(this.adapter, { name: str(name), dtype: str(dtype), charSize, precision, scale });
  }

  override getAttr(name: string): Value | undefined {
    if (delegatesToPython(this.adapter) && !(this.adapter.isVerified && IN_RECORD.includes(name)))
      return pythonMember(this.adapter, 'Column', name);
    const attribute = classAttribute(this.adapter, name);
    if (attribute !== undefined || new Column(this.adapter, { name, dtype: '' }).getAttr(name) === undefined)
      return attribute;
    throw unsupported(`'${name}' of the class Column`);
  }
}

export function translateType(adapter: AdapterRecord, type: string): string {
  if (delegatesToPython(adapter) && !adapter.isVerified)
    return str(callPython(adapter, 'Column', 'translate_type', [type]));
  const labels = adapter.columnTypeLabels;
  return adapter.translateType(
    type,
    Object.hasOwn(labels, type.toUpperCase()) ? labels[type.toUpperCase()] : undefined,
  );
}

export function stringType(adapter: AdapterRecord, size: Value): string {
  return adapter.stringType(str(size));
}

const IN_RECORD = ['translate_type', 'string_type', 'numeric_type'];
const PARAMETERS = ['column', 'dtype', 'char_size', 'numeric_precision', 'numeric_scale'];

const FAMILIES: Record<TypeFamily, string> = {
  string: 'text,character varying,character,varchar',
  numeric: 'numeric,decimal',
  float: 'real,float4,float,double precision,float8,double',
  integer: 'smallint,integer,bigint,smallserial,serial,bigserial,int2,int4,int8,serial2,serial4,serial8',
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
    self.adapter.literal?.(str(value), self.fields.dtype) ?? `${str(value)}::${self.dataType}`,
  'is_struct()': (self) => isStruct(self),
  'flatten()': (self) => {
    if (self.adapter.hasNestedColumns) return leavesOf(self, self.fields.name);
    if (isStruct(self)) throw unsupported('flattening a struct column');
    return [self];
  },
});

/** The innermost fields of a struct, each under its dotted path. */
function leavesOf(column: Column, name: string): Column[] {
  const fields = listify(column.getAttr('fields')).filter((field) => field instanceof Column);
  if (fields.length > 0) return fields.flatMap((field) => leavesOf(field, `${name}.${field.fields.name}`));
  return [renamed(column, name)];
}

export function renamed(column: Column, name: string): Column {
  const { adapter, fields } = column;
  if (delegatesToPython(adapter))
    return callPython(adapter, 'headwater', 'identity', [new Column(adapter, { ...fields, name })]) as Column;
  const shown = column.repr().replace(` ${fields.name} `, () => ` ${name} `);
  const answers = {
    ...fields.described?.answers,
    quoted: quote(adapter, name),
    __repr__: shown,
    __str__: shown,
  };
  return new Column(adapter, {
    ...fields,
    name,
    described: fields.described && { ...fields.described, answers },
  });
}

function isStruct({ fields }: Column): boolean {
  return /^(struct|record)/i.test(fields.dtype);
}

function classAttribute(adapter: AdapterRecord, name: string): Value | undefined {
  switch (name) {
    case 'translate_type':
      return define('translate_type(dtype)', (type = null) => translateType(adapter, str(type)));
    case 'create':
      return define(
        'create(name, label_or_dtype)',
        (column = null, type = null) =>
          new Column(adapter, { name: str(column), dtype: translateType(adapter, str(type)) }),
      );
    case 'from_description':
      return define('from_description(name, raw_data_type)', (column = null, type = null) =>
        Column.fromDescription(adapter, str(column), str(type)),
      );
    case 'string_type':
      return define('string_type(size)', (size = null) => stringType(adapter, size));
    case 'numeric_type':
      return define('numeric_type(dtype, precision, scale)', (type = null, precision = null, scale = null) =>
        numericType(adapter, str(type), precision, scale),
      );
    case 'TYPE_LABELS':
      return Dict.of(adapter.columnTypeLabels);
    default:
      return refuseUnwritten('Column', name);
  }
}

function numericType(adapter: AdapterRecord, dtype: string, precision: Value, scale: Value): string {
  return adapter.numericType(
    dtype,
    precision === null || scale === null ? undefined : [str(precision), str(scale)],
  );
}

function sizeOf(text: string, rawType: string): bigint {
  if (/^\s*\d+\s*$/.test(text)) return BigInt(text);
  throw new JinjaError('raised', `Could not interpret the data type "${rawType}"`);
}
