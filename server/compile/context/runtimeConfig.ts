import { Dict, PyObject, unsupported, type Value } from '../../jinja';
import { asDict, deepCopy, define, dictAt, listify, pathsOf, textAt } from '../../project';
import type { FolderKind, Package } from '../../project';
import { Attributes, LazyDict, printRecord } from '../../base/objects';
import { asObject } from './configObject';
import type { Context } from './context';

/** dbt's settings for one package, which packages reach through `adapter.config` or `builtins.ref.config`. */
export class RuntimeConfig extends PyObject {
  readonly typeName = 'RuntimeConfig';

  constructor(
    private readonly context: Context,
    private readonly owner: Package = context.configuration.root,
  ) {
    super();
  }

  override getAttr(name: string): Value {
    const field = FIELDS.get(name);
    // dbt's object has many more fields, so calling one undefined could be silently wrong.
    if (!field) throw unsupported(`'${name}' of dbt's runtime config`);
    return field(this.context, this.owner);
  }

  override repr(): string {
    return printRecord(this.typeName, this.context.database !== undefined);
  }
}

type Field = (context: Context, owner: Package) => Value;

const FOLDERS: readonly FolderKind[] = ['model', 'macro', 'seed', 'test', 'analysis', 'snapshot', 'function'];
const SECTIONS = ['models', 'seeds', 'snapshots', 'sources', 'flags'];

const FIELDS = new Map<string, Field>([
  ...FOLDERS.map((kind): [string, Field] => [`${kind}_paths`, (_, owner) => pathsOf(owner, kind)]),
  ...SECTIONS.map((key): [string, Field] => [key, (_, owner) => deepCopy(dictAt(owner.values, key))]),
  ...Object.entries<Field>({
    project_name: (_, owner) => owner.name,
    project_root: (_, owner) => owner.root,
    version: (_, owner) => owner.values.get('version') ?? null,
    target_path: (_, owner) => textAt(owner.values, 'target-path') ?? 'target',
    packages_install_path: (_, owner) => textAt(owner.values, 'packages-install-path') ?? 'dbt_packages',
    dispatch: (_, owner) => deepCopy(listify(owner.values.get('dispatch'))),
    vars: (_, owner) => {
      const vars = deepCopy(dictAt(owner.values, 'vars'));
      return new Attributes('VarProvider', { vars, to_dict: define('to_dict()', () => vars) });
    },
    profile_name: ({ configuration }) => configuration.profile.name,
    target_name: ({ configuration }) => configuration.profile.targetName,
    threads: ({ configuration }) => configuration.target.get('threads') ?? null,
    quoting: ({ configuration }) => Dict.of(configuration.adapter.quoting),
    cli_vars: ({ configuration }) => deepCopy(configuration.cliVars),
    // Only what `target` shows: a secret must not be reachable from a template.
    credentials: (context) => new Settings(context, 'Credentials', context.configuration.target),
    args: (context) => new Settings(context, 'Flags', asDict(context.builtin('invocation_args_dict'))),
    dependencies: dependenciesOf,
  }),
]);

function dependenciesOf(context: Context): Value {
  const { configuration } = context;
  return new LazyDict(
    (name) => {
      const owner = configuration.package(name);
      return owner && new RuntimeConfig(context, owner);
    },
    () => configuration.packages.map(({ name }) => name),
  );
}

/** Has some of the attributes of dbt's object. */
class Settings extends Attributes {
  constructor(
    private readonly context: Context,
    typeName: string,
    values: Dict,
  ) {
    super(typeName, asObject(typeName, deepCopy(values)).fields);
  }

  override repr(): string {
    return printRecord(this.typeName, this.context.database !== undefined);
  }
}
