import { createHash } from 'node:crypto';
import { relative } from 'node:path';
import { groupBy, unique } from '../../../server/base/values';
import {
  endOfNode,
  listOf,
  pairsOf,
  parseYamlFile,
  startOfNode,
  type YamlNode,
} from '../../../server/base/yaml';
import { str } from '../../../server/jinja';
import { defaultConfig, isInside, type Project } from '../../../server/project';

/** One change to one file. The changes know YAML and Jinja, and nothing of what dbt or Headwater checks. */
export interface Mutation {
  file: string;
  text: string;
  description: string;
}

/** A pair of a mapping, or an item of a list. */
interface Site {
  file: string;
  text: string;
  path: string;
  key?: YamlNode;
  value: YamlNode;
  start: number;
  end: number;
  /** Of the first character of the key, or of the item's dash. Undefined inside brackets. */
  column?: number;
}

type Pick = <T>(items: readonly T[]) => T;

const VALUES = [
  '',
  '0',
  '7',
  '1.5',
  'true',
  'false',
  'other',
  '"two words"',
  '""',
  '[]',
  '[other]',
  '[7]',
  '{}',
  '{other: 7}',
  '2024-01-01',
];
const LITERALS = [
  'none',
  '0',
  '7',
  '1.5',
  'true',
  'false',
  "'other'",
  "''",
  '[]',
  "['other']",
  '[7]',
  '{}',
  "{'other': 7}",
];

/** An endless series that the seed decides. Each kind of place is as likely as any other, however often it occurs. */
export function* mutationsOf(project: Project, seed: string): Generator<Mutation> {
  const pick = picker(seed);
  const isOwn = (file: string): boolean =>
    isInside(file, project.root) && !isInside(file, project.configuration.installFolder);
  const { properties } = project.indexes;
  const yamlFiles = [
    project.configuration.root.file,
    ...properties.keys().map((key) => properties.origin.get(key)!.file),
  ];
  const read = (file: string) => ({
    file: relative(project.root, file),
    text: project.files.read(file) ?? '',
  });
  const sites = yamlFiles
    .filter(isOwn)
    .map(read)
    .flatMap(({ file, text }) => sitesIn(file, text, parseYamlFile(text).root, ''));
  const kinds = [...groupBy(sites, ({ path }) => path.split('.').slice(0, 7).join('.')).values()];
  const templates = project
    .nodes()
    .filter(({ file }) => isOwn(file) && file.endsWith('.sql'))
    .map(({ file, resourceType, codeOffset = 0 }) => ({ ...read(file), resourceType, codeOffset }));
  const keysOf = (...types: Parameters<typeof defaultConfig>[1][]): string[] =>
    unique(types.flatMap((type) => defaultConfig(project.configuration, type).keys().map(str)));
  const configKeys = keysOf('model', 'seed', 'snapshot', 'test', 'source');
  const anySite = (): Site => pick(pick(kinds));

  while (true) {
    if (templates.length > 0 && pick([true, false, false, false, false, false, false])) {
      const { file, text, resourceType, codeOffset } = pick(templates);
      const call = `{{ config(${pick(keysOf(resourceType)).replace('-', '_')}=${pick(LITERALS)}) }}`;
      yield {
        file,
        text: `${text.slice(0, codeOffset)}${call}\n${text.slice(codeOffset)}`,
        description: `${file}: add ${call}`,
      };
      continue;
    }
    const site = anySite();
    const [name, operator] = pick(Object.entries(OPERATORS));
    const edit = operator(site, { pick, anySite, configKeys });
    if (!edit) continue;
    const [start, end, inserted] = edit;
    const text = site.text.slice(0, start) + inserted + site.text.slice(end);
    const line = site.text.slice(0, site.start).split('\n').length;
    const description = `${site.file}:${line} ${site.path}: ${name} ${JSON.stringify(inserted.slice(0, 80))}`;
    if (text !== site.text) yield { file: site.file, text, description };
  }
}

interface Tools {
  pick: Pick;
  anySite(): Site;
  configKeys: readonly string[];
}

type Edit = [start: number, end: number, inserted: string];

const OPERATORS: Record<string, (site: Site, tools: Tools) => Edit | undefined | false> = {
  delete: ({ start, end, column }) => column !== undefined && [start, end, ''],
  'empty the value': (site) => withValue(site, ''),
  'replace the value': (site, { pick }) => withValue(site, pick(VALUES)),
  'take a value from elsewhere': (site, { anySite }) => {
    const scalar = scalarOf(anySite());
    return scalar !== undefined && withValue(site, scalar);
  },
  'put the value in a list': (site) => scalarOf(site) !== undefined && withValue(site, `[${scalarOf(site)}]`),
  'misspell the value': ({ value }, { pick }) => misspelt(value, pick),
  'misspell the key': ({ key }, { pick }) => misspelt(key, pick),
  repeat: (site) => addedBefore(site, site.text.slice(site.start, site.end)),
  'shift a line': ({ text, start, column }, { pick }) => {
    const isFirst = column !== undefined && text.slice(start - column, start).trim() === '';
    return isFirst && (column >= 2 && pick([true, false]) ? [start - 2, start, ''] : [start, start, '  ']);
  },
  'add a key from elsewhere': (site, { anySite }) => {
    const other = anySite();
    const isPair = site.key && other.key && scalarOf(other) !== undefined;
    return isPair && addedBefore(site, other.text.slice(other.start, other.end));
  },
  'add a config': (site, { pick, configKeys }) => {
    const setting = `${pick(configKeys)}: ${pick(VALUES)}`;
    if (site.file === 'dbt_project.yml')
      return site.key && site.path.split('.').length > 2 && addedBefore(site, `+${setting}`);
    if (/\.config\.[^.]+$/.test(site.path)) return addedBefore(site, setting);
    return site.key && addedBefore(site, `config: {${setting} }`);
  },
};

function withValue({ key, value, end, text, start, column }: Site, written: string): Edit {
  if (key) return [text.indexOf(':', endOfNode(key)) + 1, end, ` ${written}`];
  return column === undefined ? [startOfNode(value), end, written] : [start, end, `- ${written}`];
}

function addedBefore({ start, column }: Site, written: string): Edit {
  return [start, start, column === undefined ? `${written}, ` : `${written}\n${' '.repeat(column)}`];
}

function scalarOf({ value, text }: Site): string | undefined {
  const written = text.slice(startOfNode(value), endOfNode(value));
  return value.type === 'scalar' && !written.includes('\n') ? written : undefined;
}

function misspelt(node: YamlNode | undefined, pick: Pick): Edit | undefined {
  if (node?.type !== 'scalar' || node.style === 'block' || node.end <= node.start) return undefined;
  const at = node.start + pick([...Array(node.end - node.start).keys()]);
  return pick<Edit>([
    [at, at + 1, ''],
    [at, at + 1, 'x'],
    [at, at, pick(['-', ' ', 's'])],
    [node.end, node.end, 's'],
  ]);
}

function sitesIn(file: string, text: string, node: YamlNode, above: string): Site[] {
  const column = node.type === 'map' || node.type === 'list' ? node.indent : undefined;
  const pairs = pairsOf(node).map(({ key, value }) => ({
    key,
    value,
    path: `${above}.${key.value}`,
    start: startOfNode(key),
  }));
  const items = listOf(node).map((value, index) => {
    const dash = node.type === 'list' && column !== undefined ? node.dashes[index] : undefined;
    return { value, path: `${above}[]`, start: dash ?? startOfNode(value) };
  });
  return [...pairs, ...items].flatMap((each) => [
    { ...each, file, text, column, end: Math.max(each.start, endOfNode(each.value)) },
    // Below these keys the names are the user's own, and each would count as a kind of place.
    ...(/\.(vars|meta|rows|\+?column_types)$/.test(each.path)
      ? []
      : sitesIn(file, text, each.value, each.path)),
  ]);
}

function picker(seed: string): Pick {
  let count = 0;
  return (items) =>
    items[createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() % items.length]!;
}
