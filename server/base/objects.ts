import { Builtin, Dict, PyObject, repr, str, Tuple, unsupported, type Value } from '../jinja';
import { define } from './values';
import { refuseUnwritten } from './unwritten';

/** A Python object that is only a bag of attributes. */
export class Attributes extends PyObject {
  constructor(
    readonly typeName: string,
    readonly fields: Readonly<Record<string, Value>>,
    readonly text?: string,
  ) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    return Object.hasOwn(this.fields, name) ? this.fields[name] : refuseUnwritten(this.typeName, name);
  }

  override str(): string {
    return this.text ?? this.repr();
  }

  override repr(): string {
    const shown = Object.entries(this.fields).filter(([, value]) => !(value instanceof Builtin));
    return `${this.typeName}(${shown.map(([name, value]) => `${name}=${repr(value)}`).join(', ')})`;
  }
}

/** We cannot print dbt's larger objects as Python does. While dbt parses, the text could only reach a log. */
export function printRecord(typeName: string, isParsed: boolean): string {
  if (isParsed) throw unsupported(`printing dbt's ${typeName} object`);
  return `<${typeName} object>`;
}

/** A dict whose items are made when asked for, such as all the macros of a package. */
export class LazyDict extends PyObject {
  readonly typeName = 'dict';
  override readonly isMapping = true;

  constructor(
    private readonly find: (name: string) => Value | undefined,
    private readonly names: () => string[],
    private readonly store?: (name: string, value: Value) => void,
  ) {
    super();
  }

  override getItem(key: Value): Value | undefined {
    return typeof key === 'string' ? this.find(key) : undefined;
  }

  override getAttr(name: string): Value | undefined {
    const valueOf = (key: string): Value => this.find(key) ?? null;
    switch (name) {
      case 'get':
        return define('get(key, default?)', (key = null, other = null) =>
          this.contains(key) ? valueOf(str(key)) : other,
        );
      case 'keys':
        return define('keys()', () => this.names());
      case 'values':
        return define('values()', () => this.names().map(valueOf));
      case 'items':
        return define('items()', () => this.names().map((key) => new Tuple([key, valueOf(key)])));
      case 'update':
        return new Builtin('update', ([other], kwargs) => {
          for (const [key, value] of [...(other instanceof Dict ? other.entries() : []), ...kwargs])
            this.set(key, value);
          return null;
        });
      case 'setdefault':
        return define('setdefault(key, default?)', (key = null, value = null) => {
          if (!this.contains(key)) this.set(key, value);
          return valueOf(str(key));
        });
      default:
        return undefined;
    }
  }

  override contains(key: Value): boolean {
    return this.getItem(key) !== undefined;
  }

  override iterate(): Value[] {
    return this.names();
  }

  override length(): number {
    return this.names().length;
  }

  override truthy(): boolean {
    return true;
  }

  private set(key: Value, value: Value): void {
    if (!this.store) throw unsupported('changing this dict');
    this.store(str(key), value);
  }
}

/** A value that dbt has and we do not. It can be passed around, but any look inside is an error. */
export class Unknowable extends PyObject {
  constructor(private readonly construct: string) {
    super();
  }

  /** An error that names the type, as `tojson` gives, would blame the template. */
  get typeName(): never {
    return this.fail();
  }

  override getAttr = (): never => this.fail();
  override getItem = (): never => this.fail();
  override iterate = (): never => this.fail();
  override length = (): never => this.fail();
  override contains = (): never => this.fail();
  override repr = (): never => this.fail();
  override operate = (): never => this.fail();
  override equals = (): never => this.fail();

  private fail(): never {
    throw unsupported(this.construct);
  }
}
