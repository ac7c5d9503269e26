import { dirname, join } from 'node:path';
import { memoize, MemoMap } from '../../base/memo';
import { unique, type Configuration, type Project } from '../../project';
import { outlinePython, type PythonClass, type PythonMember, type PythonModule } from './pythonOutline';

export const pythonOf = memoize((project: Project) => new InstalledPython(project.configuration));

/** The classes of the user's own dbt and adapter, read from disk. With no dbt, there are none. */
class InstalledPython {
  private readonly modules = new MemoMap((file) => {
    const text = this.configuration.files.read(file);
    return text === undefined ? undefined : outlinePython(file, text);
  });
  private readonly filesByName = new MemoMap((key) => {
    const [name = '', ...roots] = JSON.parse(key) as string[];
    const { files } = this.configuration;
    return roots
      .map((root) => join(root, ...name.split('.')))
      .flatMap((path) => [`${path}.py`, join(path, '__init__.py')].map((file) => files.real(file)))
      .find((file) => files.exists(file));
  });

  constructor(private readonly configuration: Configuration) {}

  adapterClass(): PythonClass | undefined {
    const module = this.module(`dbt.adapters.${this.configuration.profile.adapterType}`);
    const name = /\badapter\s*=\s*(\w+)/.exec(module?.constants.get('Plugin') ?? '')?.[1];
    return module && name ? this.classIn(module, name) : undefined;
  }

  /** The class that the adapter names in a field, such as `Relation`. */
  adapterField(name: string): PythonClass | undefined {
    const [field] = this.definitions(this.adapterClass(), name);
    return field && this.classIn(field.owner.module, field.body[0] ?? '');
  }

  contextClass(name: string): PythonClass | undefined {
    const module = this.module('dbt.context.providers');
    return module && this.classIn(module, name);
  }

  /** What Jinja's `adapter` has: dbt's wrapper, then the methods that some class marks as available. */
  adapterMembers(): PythonMember[] {
    const adapter = this.adapterClass();
    const available = this.ancestry(adapter)
      .flatMap(({ members }) => [...members.values()])
      .filter(({ decorators }) => decorators.some((name) => name.startsWith('available')));
    const names = new Set(available.map(({ name }) => name));
    const wrapped = this.members(this.contextClass('BaseDatabaseWrapper'));
    for (const { name } of wrapped) names.delete(name);
    return [...wrapped, ...this.members(adapter).filter(({ name }) => names.has(name))];
  }

  /** A class's public members, each taken from the most derived class that defines it. */
  members(owner: PythonClass | undefined): PythonMember[] {
    const all = this.ancestry(owner).flatMap(({ members }) => [...members.values()]);
    const nearest = new Map(all.toReversed().map((member) => [member.name, member]));
    return all.filter((member) => !member.name.startsWith('_') && nearest.get(member.name) === member);
  }

  /** A member's active definition, followed by those that it overrides. */
  definitions(owner: PythonClass | undefined, name: string): PythonMember[] {
    return this.ancestry(owner).flatMap(({ members }) => members.get(name) ?? []);
  }

  /** The class that a member is annotated with, looking through `Optional`. */
  resultClass({ type = '', owner }: PythonMember): PythonClass | undefined {
    const name = /^(?:Optional\[)?["']?(\w+)["']?\]?$/.exec(type)?.[1] ?? '';
    const found = name === 'Self' ? owner : this.classIn(owner.module, name);
    const own = ['Relation', 'Column'].map((field) => this.adapterField(field));
    return own.find((each) => found && this.ancestry(each).includes(found)) ?? found;
  }

  /** The macros that a method hands its work to. */
  macrosRunBy({ body, owner }: PythonMember): string[] {
    const calls = body.join('\n').matchAll(/\bexecute_macro\(\s*(?:macro_name\s*=\s*)?(\w+|["']\w+["'])/g);
    const sources = [...calls].map(([, name = '']) => this.constantIn(owner.module, name) ?? name);
    return unique(sources.flatMap(stringsIn));
  }

  /** The strings in what a method of the adapter returns, following constants and other members. */
  stringsReturnedBy(name: string, depth = 0): string[] {
    const [member] = this.definitions(this.adapterClass(), name);
    if (!member || depth > MAX_HOPS) return [];
    const results = member.body.filter((statement) => statement.startsWith('return'));
    return unique(
      [...results.join(' ').matchAll(/self\.(\w+)|["'].*?["']|\w+/g)].flatMap(([token, other]) =>
        other
          ? this.stringsReturnedBy(other, depth + 1)
          : stringsIn(this.constantIn(member.owner.module, token) ?? token),
      ),
    );
  }

  /** Approximates Python's method resolution order: a shared base comes after all classes that derive from it. */
  private ancestry(owner: PythonClass | undefined, depth = 0): PythonClass[] {
    if (!owner || depth > MAX_HOPS) return [];
    const bases = owner.bases.flatMap((name) => this.ancestry(this.classIn(owner.module, name), depth + 1));
    return [owner, ...bases].filter((each, index, all) => all.lastIndexOf(each) === index);
  }

  private classIn(module: PythonModule, name: string): PythonClass | undefined {
    return this.follow(module, name, ({ classes }) => classes);
  }

  private constantIn(module: PythonModule, name: string): string | undefined {
    return this.follow(module, name, ({ constants }) => constants);
  }

  private follow<T>(
    module: PythonModule,
    name: string,
    tableOf: (module: PythonModule) => Map<string, T>,
    depth = 0,
  ): T | undefined {
    const [own, imported] = [tableOf(module).get(name), module.imports.get(name)];
    if (own || !imported || depth > MAX_HOPS) return own;
    const source = this.module(imported.module, module);
    return source && this.follow(source, imported.name, tableOf, depth + 1);
  }

  private module(name: string, from?: PythonModule): PythonModule | undefined {
    const dots = name.length - name.replace(/^\.+/, '').length;
    // Skip other libraries, such as dbt_common, since templates use nothing from them.
    if (dots === 0 && !name.startsWith('dbt.')) return undefined;
    const roots =
      from && dots > 0
        ? [join(dirname(from.file), '../'.repeat(dots - 1))]
        : (this.configuration.options.dbt?.sitePackages ?? []);
    const file = this.filesByName.get(JSON.stringify([name, ...roots]));
    return file === undefined ? undefined : this.modules.get(file);
  }
}

/** Limits recursion, so that circular imports end. */
const MAX_HOPS = 10;

function stringsIn(source: string): string[] {
  return [...source.matchAll(/["']([\w+]+)["']/g)].map(([, text = '']) => text);
}
