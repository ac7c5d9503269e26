import { notSupported } from '../python/functions';
import { PyObject, type Value } from '../values';

/** The members of a module that are not written here. `names` are parted by spaces. */
export function missingMembers(module: string, names: string): [string, Value][] {
  return names.split(/\s+/).map((name) => [name, new Missing(`${module}.${name}`)]);
}

/** A member that is there, so that using it is an error and not an empty text. */
class Missing extends PyObject {
  readonly typeName = 'object';
  private readonly refuse: () => never;

  constructor(name: string) {
    super();
    this.refuse = notSupported(name);
  }

  override call = (): never => this.refuse();
  override getAttr = (): never => this.refuse();
  override getItem = (): never => this.refuse();
  override iterate = (): never => this.refuse();
  override length = (): never => this.refuse();
  override repr = (): never => this.refuse();
}
