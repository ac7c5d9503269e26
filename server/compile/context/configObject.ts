import {
  boundMethod,
  call,
  Dict,
  JinjaError,
  methodTable,
  PyObject,
  str,
  type Kwargs,
  type Value,
} from '../../jinja';
import { asDict, deepCopy, dictAt, type Json, listAt } from '../../project';
import { Attributes, printRecord } from '../../base/objects';
import { toPython, type Transferable } from './adapter/python';
import type { Context } from './context';

/** Jinja's `config`: it takes settings while dbt parses, and gives them back when it runs. */
export class ConfigObject extends PyObject implements Transferable {
  readonly typeName = 'ConfigObject';
  readonly values: NodeConfig | undefined;

  constructor(
    private readonly context: Context,
    private readonly model: () => Value | undefined,
  ) {
    super();
    const { node, options } = context;
    this.values = options.captured ? undefined : new NodeConfig(node?.config ?? new Dict());
  }

  toPython(): Json {
    return { $config: toPython(this.model() ?? null) };
  }

  override call(args: Value[], kwargs: Kwargs): string {
    const { captured } = this.context.options;
    if (!captured) return '';
    const [first] = args;
    const values = args.length === 0 && kwargs.size > 0 ? new Dict(kwargs) : first;
    if (!(values instanceof Dict) || args.length + Math.min(kwargs.size, 1) !== 1) {
      throw new JinjaError('type', 'config() takes keyword arguments or one dict');
    }
    captured.configCalls.push({ values: deepCopy(values), place: this.context.place });
    return '';
  }

  override getAttr(name: string): Value | undefined {
    return name === 'model' ? this.model() : boundMethod(METHODS, this, name);
  }
}

/** A node's config as the object that dbt holds, where hooks are `pre_hook` and `post_hook`. */
export class NodeConfig extends PyObject implements Transferable {
  readonly typeName = 'NodeConfig';
  override readonly isMapping = true;

  constructor(
    readonly config: Dict,
    private readonly isParsed = true,
  ) {
    super();
  }

  toPython(): Json {
    return toPython(this.config);
  }

  override repr(): string {
    return printRecord(this.typeName, this.isParsed);
  }

  find(key: string): Value | undefined {
    if (key === 'pre_hook' || key === 'post_hook') {
      const kind = key.replace('_', '-');
      return this.config.has(kind)
        ? listAt(this.config, kind).map((hook) => asObject('Hook', hook))
        : undefined;
    }
    const value = key === 'pre-hook' || key === 'post-hook' ? undefined : this.config.get(key);
    const typeName = OBJECT_FIELDS.get(key);
    return value === undefined ? undefined : typeName ? asObject(typeName, value) : deepCopy(value);
  }

  override getAttr(name: string): Value | undefined {
    return boundMethod(NODE_CONFIG_METHODS, this, name) ?? this.find(name);
  }

  /** dbt answers None, not undefined, for any key that a config lacks. */
  override getItem(key: Value): Value {
    return this.find(str(key)) ?? null;
  }

  override iterate(): Value[] {
    return this.config.keys().map((key) => str(key).replace(/^(pre|post)-hook$/, '$1_hook'));
  }

  override contains(key: Value): boolean {
    return this.iterate().includes(key);
  }
}

const OBJECT_FIELDS = new Map([
  ['contract', 'ContractConfig'],
  ['docs', 'Docs'],
  ['snapshot_meta_column_names', 'SnapshotMetaColumnNames'],
]);

export function asObject(typeName: string, value: Value): Attributes {
  return new Attributes(
    typeName,
    Object.fromEntries(
      asDict(value)
        .entries()
        .map(([key, item]) => [str(key), item]),
    ),
  );
}

function orDefault(value: Value | undefined, fallback: Value): Value {
  return value === undefined ? fallback : value;
}

function metaOf({ config }: NodeConfig, key: Value): Value | undefined {
  const value = dictAt(config, 'meta').get(key);
  return value === undefined ? undefined : deepCopy(value);
}

const NODE_CONFIG_METHODS = methodTable<NodeConfig>({
  'get(key, default?)': (self, [key = null, other = null]) => orDefault(self.find(str(key)), other),
  'meta_get(key, default?)': (self, [key = null, other = null]) => orDefault(metaOf(self, key), other),
  'to_dict(omit_none?)': (self) => deepCopy(self.config),
});

type Finder = (values: NodeConfig, key: Value) => Value | undefined;
type Method = (self: ConfigObject, bound: (Value | undefined)[]) => Value;

function getter(find: Finder): Method {
  return ({ values }, [key = null, other = null, validator = null]) => {
    if (!values) return '';
    const value = orDefault(find(values, key), other);
    if (validator !== null && other !== null) call(validator, [value]);
    return value;
  };
}

function requirer(find: Finder): Method {
  return ({ values }, [key = null, validator = null]) => {
    if (!values) return '';
    const value = find(values, key);
    if (value === undefined)
      throw new JinjaError('raised', `This needs the config '${str(key)}', which is not set.`);
    if (validator !== null) call(validator, [value]);
    return value;
  };
}

function persists(part: string): Method {
  return ({ values }) => (values && dictAt(values.config, 'persist_docs').get(part)) ?? false;
}

const setting: Finder = (values, key) => values.find(str(key));

const METHODS = methodTable<ConfigObject>({
  'get(name, default?, validator?)': getter(setting),
  'meta_get(name, default?, validator?)': getter(metaOf),
  'require(name, validator?)': requirer(setting),
  'meta_require(name, validator?)': requirer(metaOf),
  'set(name, value)': (self, [key = null, value = null]) => self.call([new Dict([[key, value]])], new Map()),
  'persist_relation_docs()': persists('relation'),
  'persist_column_docs()': persists('columns'),
});
