import { sep } from 'node:path';
import { findBlocks, str, Template, type TopLevelBlock } from '../jinja';
import type { Configuration } from './configuration';
import { FALLBACK_ROOT } from './dependencies';
import { FALLBACK_MACROS } from './fallbackMacros';
import { Memo, MemoMap, sameItems } from '../base/memo';
import { packageFiles, type Package } from './packages';
import { errorAt, startOf } from './problems';
import type { Macro, Problem, Span } from './types';
import { dictsAt, groupBy, listAt } from '../base/values';

/** A macro's body is parsed when it is first called, so most never are. */
export class IndexedMacro implements Macro {
  readonly id: string;
  readonly name: string;
  readonly packageName: string;
  readonly kind: Macro['kind'];
  readonly span: Span;
  readonly nameSpan: Span;
  private parsed: Template | undefined;

  constructor(
    readonly owner: Package,
    readonly file: string,
    private readonly source: string,
    block: TopLevelBlock,
  ) {
    this.kind = block.tag === 'macro' || block.tag === 'materialization' ? block.tag : 'test';
    const suffix = this.kind === 'materialization' ? `_${block.adapter ?? 'default'}` : '';
    this.name = this.kind === 'macro' ? block.name : `${this.kind}_${block.name}${suffix}`;
    this.packageName = owner.name;
    this.id = `macro.${owner.name}.${this.name}`;
    this.span = { file, start: block.start, end: block.end };
    this.nameSpan = { file, start: block.nameStart, end: block.nameStart + block.name.length };
  }

  get code(): string {
    return this.source.slice(this.span.start, this.span.end);
  }

  get template(): Template {
    return (this.parsed ??= new Template(this.source, this.file, this.span));
  }
}

/** Every macro of a project, and dbt's rules for which one a name means. */
export class MacroIndex {
  private readonly ownersByFile = new Memo(() => this.listFiles());
  private readonly keysByFile = new Memo(() =>
    groupBy(this.ownersByFile.get(), (key) => key.slice(key.indexOf(' ') + 1)),
  );
  readonly keysOfFile = new MemoMap((file) => this.keysByFile.get().get(file) ?? [], sameItems);
  private readonly inFile = new MemoMap((key) => this.scan(key));
  private readonly everything = new Memo(() =>
    this.ownersByFile.get().flatMap((key) => this.inFile.get(key).macros),
  );
  private readonly byName = new Memo(() => groupBy(this.everything.get(), (macro) => macro.name));
  // A render reads these, so an edit to one macro file leaves the users of other files alone.
  readonly named = new MemoMap((name) => this.byName.get().get(name) ?? [], sameItems);
  private readonly dispatched = new MemoMap((key) => this.findImplementations(key), sameItems);

  constructor(private readonly configuration: Configuration) {}

  all(): readonly IndexedMacro[] {
    return this.everything.get();
  }

  /** What a bare name means in a node of `fromPackage`: its own macro, the root's, then a built-in. */
  find(name: string, fromPackage: string): IndexedMacro | undefined {
    const candidates = this.named.get(name);
    if (candidates.length === 0) return undefined;
    return (
      candidates.find(({ owner }) => owner.name === fromPackage && owner.kind !== 'builtin') ??
      candidates.find(({ owner }) => owner.kind !== 'installed')
    );
  }

  /** `dbt` stands for the adapter's macros as well as dbt's own. */
  findIn(name: string, packageName: string): IndexedMacro | undefined {
    return this.named.get(name).find((macro) => namespaceOf(macro.owner) === packageName);
  }

  namesIn(packageName: string): string[] {
    return this.all().flatMap((macro) => (namespaceOf(macro.owner) === packageName ? [macro.name] : []));
  }

  isNamespace(name: string): boolean {
    return this.configuration.packages.some((owner) => namespaceOf(owner) === name);
  }

  /** The implementations that `adapter.dispatch` considers, the one that runs first. */
  dispatch(name: string, namespace: string | undefined, fromPackage: string): readonly IndexedMacro[] {
    return this.dispatched.get(JSON.stringify([name, namespace, fromPackage]));
  }

  private findImplementations(key: string): IndexedMacro[] {
    const [name, namespace, fromPackage] = JSON.parse(key) as [string, string | null, string];
    const names = [...this.configuration.adapter.types, 'default'].map((prefix) => `${prefix}__${name}`);
    const order = namespace === null ? undefined : this.searchOrder(namespace);
    if (!order) return names.flatMap((full) => this.find(full, fromPackage) ?? []);
    return order.flatMap((packageName) => names.flatMap((full) => this.findIn(full, packageName) ?? []));
  }

  /** A package's own `generate_*_name` names its nodes; otherwise the root's or dbt's does. */
  nameGenerator(component: string, packageName: string): IndexedMacro | undefined {
    const own = this.configuration.isAtLeast('1.6') ? packageName : this.configuration.root.name;
    return this.find(`generate_${component}_name`, own);
  }

  /** The most specific adapter wins, and then the root over a package over a built-in. */
  materialization(name: string): IndexedMacro | undefined {
    const candidates = [...this.configuration.adapter.types, 'default'].flatMap((type) =>
      this.named
        .get(`materialization_${name}_${type}`)
        .toSorted((a, b) => LOCALITY[a.owner.kind] - LOCALITY[b.owner.kind]),
    );
    const excludesPackages =
      candidates.some(({ owner }) => owner.kind === 'builtin') &&
      this.configuration.hasFlag('require_explicit_package_overrides_for_builtin_materializations', '1.8');
    return candidates.find(({ owner }) => !(excludesPackages && owner.kind === 'installed'));
  }

  files(): string[] {
    return [...this.keysByFile.get().keys()];
  }

  /** Parses every macro of a file, as dbt refuses a project with one broken. */
  problemsIn(file: string): Problem[] {
    const scans = this.keysOfFile.get(file).map((key) => this.inFile.get(key));
    const own = scans.flatMap(({ macros }) => macros).filter(({ owner }) => owner.kind !== 'builtin');
    const twins = own.filter((macro) =>
      this.named.get(macro.name).some((other) => other !== macro && other.id === macro.id),
    );
    return [
      ...scans.flatMap(({ problems }) => problems),
      ...own.flatMap((macro) =>
        macro.template.errors
          .slice(0, 1)
          .map(({ start, end, message }) => errorAt({ file, start, end }, 'jinja-syntax', message)),
      ),
      ...twins.map((macro) =>
        errorAt(
          macro.nameSpan,
          'duplicate-name',
          `'${macro.packageName}' has more than one macro named '${macro.name}'.`,
        ),
      ),
    ];
  }

  private searchOrder(namespace: string): string[] | undefined {
    const { root } = this.configuration;
    const [entry] =
      dictsAt(root.values, 'dispatch').find(([each]) => each.get('macro_namespace') === namespace) ?? [];
    const order = entry ? listAt(entry, 'search_order').map(str) : [];
    if (order.length > 0) return order;
    return this.configuration.package(namespace) ? [root.name, namespace] : undefined;
  }

  /** Keys of `inFile`: the package's index, then the file. */
  private listFiles(): string[] {
    const { files, packages } = this.configuration;
    return packages.flatMap((owner, index) => {
      if (owner.root === FALLBACK_ROOT) return [`${index} ${FALLBACK_ROOT}`];
      return packageFiles(files, owner, ['macro', 'test'], ['.sql'])
        .filter(({ kind, path }) => kind === 'macro' || path.startsWith(`generic${sep}`))
        .map(({ file }) => `${index} ${file}`);
    });
  }

  private scan(key: string): { macros: IndexedMacro[]; problems: Problem[] } {
    const file = key.slice(key.indexOf(' ') + 1);
    const owner = this.configuration.packages[parseInt(key)] as Package;
    const { text = '', fault } =
      file === FALLBACK_ROOT ? { text: FALLBACK_MACROS } : this.configuration.files.contents(file);
    if (fault) return { macros: [], problems: [errorAt(startOf(file), 'unreadable-file', fault)] };
    const { blocks, errors } = findBlocks(text, ['macro', 'materialization', 'test', 'data_test']);
    return {
      macros: blocks.map((block) => new IndexedMacro(owner, file, text, block)),
      problems: errors.map((error) =>
        errorAt({ file, start: error.start, end: error.end }, 'jinja-syntax', error.message),
      ),
    };
  }
}

const LOCALITY = { root: 0, installed: 1, builtin: 2 };

function namespaceOf(owner: Package): string {
  return owner.kind === 'builtin' ? 'dbt' : owner.name;
}
