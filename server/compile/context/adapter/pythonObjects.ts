/** Objects of the adapter's own classes. Each holds a pickle, and takes it to Python for every look inside. */
import type { AdapterRecord } from '../../../adapters';
import type { Json } from '../../../base/values';
import { iterate, type Kwargs, PyObject, TextSubclass, truthy, type Value } from '../../../jinja';
import type { Transferable } from './python';
import { callPython, pythonMember } from './sandbox';

export type DescribedObject = {
  pickle: string;
  type: string;
  str: string;
  repr: string;
  isTrue: boolean;
  isMapping: boolean;
  /** For a subclass of str, as most of dbt's enums are. */
  text: string | null;
  protocols: string[];
};

export function pythonObject(adapter: AdapterRecord, described: DescribedObject): Value {
  const { text } = described;
  return text === null
    ? new PythonObject(adapter, described)
    : new PythonText(text, new PythonObject(adapter, described));
}

class PythonObject extends PyObject implements Transferable {
  readonly typeName: string;
  override readonly isMapping: boolean;

  constructor(
    private readonly adapter: AdapterRecord,
    private readonly described: DescribedObject,
  ) {
    super();
    this.typeName = described.type;
    this.isMapping = described.isMapping;
    const has = (protocol: string): boolean => described.protocols.includes(protocol);
    if (has('__call__')) this.call = (args, kwargs) => this.invoke('__call__', args, kwargs);
    if (has('__iter__')) this.iterate = () => iterate(this.invoke('__iter__'));
    if (has('__len__')) this.length = () => Number(this.invoke('__len__'));
    if (has('__contains__')) this.contains = (item) => truthy(this.invoke('__contains__', [item]));
    if (has('__getitem__'))
      this.getItem = (key) => iterate(callPython(adapter, 'headwater', 'find', [this, key]))[0];
  }

  toPython(): Json {
    return { $object: { pickle: this.described.pickle } };
  }

  override getAttr(name: string): Value | undefined {
    return pythonMember(this.adapter, this.toPython(), name);
  }

  override truthy(): boolean {
    return this.described.isTrue;
  }

  override str(): string {
    return this.described.str;
  }

  override repr(): string {
    return this.described.repr;
  }

  override equals(other: Value): boolean {
    return other !== null && callPython(this.adapter, 'headwater', 'equals', [this, other]) === true;
  }

  private invoke(name: string, args?: Value[], kwargs?: Kwargs): Value {
    return callPython(this.adapter, this.toPython(), name, args, kwargs);
  }
}

class PythonText extends TextSubclass implements Transferable {
  readonly typeName: string;

  constructor(
    text: string,
    private readonly object: PythonObject,
  ) {
    super(text);
    this.typeName = object.typeName;
  }

  toPython(): Json {
    return this.object.toPython();
  }

  override getAttr(name: string): Value | undefined {
    return this.object.getAttr(name);
  }

  override str(): string {
    return this.object.str();
  }

  override repr(): string {
    return this.object.repr();
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '+' || typeof other !== 'string') return undefined;
    return reflected ? other + this.text : this.text + other;
  }
}
