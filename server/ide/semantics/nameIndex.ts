/** The names that a project defines, listed without rendering any model. */
import { memoize } from '../../base/memo';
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

export function isReferableKind({ kind }: NodeName): boolean {
  return kind === 'model' || kind === 'seed' || kind === 'snapshot';
}

/** The vars that are visible in a package. */
export function listVars(
  project: Project,
  packageName: string,
): { name: string; value: Value; place?: YamlPlace }[] {
  const { configuration } = project;
  const owners = [configuration.root, configuration.package(packageName)];
  const scopes = owners.map((owner) => owner?.values.get('vars')).filter((vars) => vars instanceof Dict);
  const inner = scopes.map((vars) => vars.get(packageName)).filter((vars) => vars instanceof Dict);
  return unique([configuration.cliVars, ...inner, ...scopes].flatMap((vars) => vars.keys().map(str))).flatMap(
    (name) => {
      const found = project.variable(name, packageName);
      const isScope = found?.value instanceof Dict && configuration.package(name) !== undefined;
      return found && !isScope ? [{ name, ...found }] : [];
    },
  );
}

/** A versioned model is listed once, under its own name. */
export const listNodeNames = memoize((project: Project): readonly NodeName[] => {
  const { properties } = project.indexes;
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
    ...namesInFiles(project).filter(({ name, packageName }) => !stems.has(`${packageName} ${name}`)),
    ...[...versioned, ...snapshots].map(({ name, section, origin, place }): NodeName => ({
      name,
      kind: section === 'models' ? 'model' : 'snapshot',
      packageName: origin.package.name,
      place,
    })),
  ];
});

const namesInFiles = memoize((project: Project) =>
  project.packages().flatMap((owner) => namesIn(project, owner)),
);

function namesIn({ files }: Project, owner: Package): NodeName[] {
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
  ['function', ['.sql', '.py', '.js']],
];
