/** The names that a project defines, listed without rendering any model. */
import { Memo, memoize } from '../../base/memo';
import { Dict, findBlocks, str, type Value } from '../../jinja';
import { textAt, unique, type Entry, type Place, type Project, type YamlPlace } from '../../project';
import { stemOf } from '../../project/nodes/fileNodes';
import { tablesOf } from '../../project/nodes/sources';
import { versionsOf } from '../../project/nodes/versions';
import { packageFiles, type FolderKind, type Package } from '../../project/packages';

export interface NodeName {
  name: string;
  kind: FolderKind;
  packageName: string;
  place: Place;
  /** The folders below the one that was searched, for a file. */
  path?: string;
}

interface TableName {
  name: string;
  qualifiedName: string;
  place: YamlPlace;
}

export const nameIndexOf = memoize((project: Project) => new NameIndex(project));

export function isReferableKind({ kind }: NodeName): boolean {
  return kind === 'model' || kind === 'seed' || kind === 'snapshot';
}

class NameIndex {
  private readonly inFiles = new Memo(() => this.project.packages().flatMap((owner) => this.filesOf(owner)));
  private readonly allNodes = new Memo(() => this.listNodes());

  constructor(private readonly project: Project) {}

  /** A versioned model is listed once, under its own name. */
  nodes(): readonly NodeName[] {
    return this.allNodes.get();
  }

  /** The vars that are visible in a package. */
  vars(packageName: string): { name: string; value: Value; place?: YamlPlace }[] {
    const { configuration } = this.project;
    const owners = [configuration.root, configuration.package(packageName)];
    const scopes = owners.map((owner) => owner?.values.get('vars')).filter((vars) => vars instanceof Dict);
    const inner = scopes.map((vars) => vars.get(packageName)).filter((vars) => vars instanceof Dict);
    return unique(
      [configuration.cliVars, ...inner, ...scopes].flatMap((vars) => vars.keys().map(str)),
    ).flatMap((name) => {
      const found = this.project.variable(name, packageName);
      const isScope = found?.value instanceof Dict && configuration.package(name) !== undefined;
      return found && !isScope ? [{ name, ...found }] : [];
    });
  }

  private listNodes(): NodeName[] {
    const { properties } = this.project.indexes;
    const versioned = properties.versionedModels();
    const stems = new Set(
      versioned.flatMap((entry) =>
        versionsOf(entry).flatMap(({ stems: own }) =>
          [entry.name, ...own].map((stem) => `${entry.origin.package.name} ${stem}`),
        ),
      ),
    );
    const snapshots = properties.entriesOf('snapshots').filter(({ values }) => values.has('relation'));
    return [
      ...this.inFiles.get().filter(({ name, packageName }) => !stems.has(`${packageName} ${name}`)),
      ...[...versioned, ...snapshots].map(({ name, section, origin, place }): NodeName => ({
        name,
        kind: section === 'models' ? 'model' : 'snapshot',
        packageName: origin.package.name,
        place,
      })),
    ];
  }

  private filesOf(owner: Package): NodeName[] {
    const { files } = this.project;
    if (owner.kind === 'builtin') return [];
    return KINDS.flatMap(([kind, extensions]) =>
      packageFiles(files, owner, [kind], extensions).flatMap((origin): NodeName[] => {
        const { file, path } = origin;
        const shared = { kind, packageName: owner.name, path };
        if (kind === 'test' && /^(?:generic|fixtures)[\\/]/.test(path)) return [];
        if (kind !== 'snapshot')
          return [{ ...shared, name: stemOf(origin), place: { file, start: 0, end: 0 } }];
        return findBlocks(files.read(file) ?? '', ['snapshot']).blocks.map(({ name, nameStart: start }) => ({
          ...shared,
          name,
          place: { file, start, end: start + name.length },
        }));
      }),
    );
  }
}

export const listTables = memoize((source: Entry): TableName[] =>
  tablesOf(source).map(({ values, place }) => {
    const name = textAt(values, 'name') ?? '';
    return { name, qualifiedName: `${source.name}.${name}`, place };
  }),
);

const KINDS: [FolderKind, string[]][] = [
  ['model', ['.sql', '.py']],
  ['seed', ['.csv']],
  ['snapshot', ['.sql']],
  ['analysis', ['.sql']],
  ['test', ['.sql']],
  ['function', ['.sql', '.py']],
];
