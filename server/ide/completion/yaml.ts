import type { KeyPath } from '../../project';
import type { FolderKind } from '../../project/packages';
import { describeEntity } from '../hover/entities';
import { documented, entitiesOf, macroEntity } from '../semantics/entity';
import { GLOBALS } from '../semantics/builtinDocs';
import { inventoryOf } from '../semantics/nameIndex';
import { configKeyOf, configuredByKey, testTakingKey, yamlSiteAt, type YamlSite } from '../semantics/site';
import type { Document } from '../../analysis/symbols';
import { testStepOf } from '../../analysis/symbols/document';
import { meaningInYaml } from '../../analysis/symbols/yamlMentions';
import { listOf, pairsOf, parseYamlFile, scalarAt, valueAt, type YamlNode } from '../../base/yaml';
import * as offer from './choices';
import type { Choice, Completions } from './types';

/**
 * A half-typed key reads as a value, or breaks the file. So a stand-in takes the word's place, as a key
 * where only a key can stand, and the file is read again to see where that lands.
 */
export function completeYaml(
  asker: offer.Asker,
  original: Document,
  offset: number,
): Completions | undefined {
  const { text, file } = original;
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
  const start = offset - (/[\p{L}\p{N}_.+][\p{L}\p{N}_.+-]*$/u.exec(line)?.[0].length ?? 0);
  const end = offset + text.slice(offset, offset + 200).search(/[^\p{L}\p{N}_.-]|$/u);
  const hasColon = text[end] === ':';
  const opensLine = line.slice(0, line.length - (offset - start)).trim() === '';
  const endsLine = /^[ \t]*(?:\r?\n|$)/.test(text.slice(end, end + 200));
  const needsColon = opensLine && endsLine && !isInBrackets(original.yaml, start);
  const readWith = (standIn: string): { document: Document; found?: YamlSite } => {
    const repaired = text.slice(0, start) + standIn + text.slice(end);
    const document = { ...original, text: repaired, yaml: parseYamlFile(repaired).root };
    const found = yamlSiteAt(document, start);
    return { document, found: found?.scalar.value === STAND_IN ? found : undefined };
  };
  const asWritten = needsColon ? undefined : readWith(STAND_IN);
  // An item of a list is a key too, when there is more below it.
  const { document, found } =
    asWritten && (asWritten.found || !endsLine) ? asWritten : readWith(`${STAND_IN}:`);
  if (!found) return undefined;
  const choices = found.isKey
    ? keyChoices(asker, document, found.path)
    : valueChoices(asker, document, found.path);
  const finished = (choice: Choice): Choice => ({
    ...choice,
    text: `${choice.label}: `,
    opens: 'suggestions',
  });
  return { span: { file, start, end }, choices: found.isKey && !hasColon ? choices.map(finished) : choices };
}

const STAND_IN = 'headwater_cursor';

/** Whether the innermost collection at an offset is a list in brackets, whose items need no dash. */
function isInBrackets(node: YamlNode | undefined, offset: number): boolean {
  const children = [...listOf(node), ...pairsOf(node).map(({ value }) => value)];
  const inner = children.find(({ type, start, end }) => type !== 'scalar' && start < offset && offset < end);
  return inner ? isInBrackets(inner, offset) : node?.type === 'list' && node.indent === undefined;
}

function keyChoices(asker: offer.Asker, document: Document, path: KeyPath): Choice[] {
  const { project } = asker;
  const taken = pairsOf(valueAt(document.yaml, ...path.slice(0, -1))).map(({ key }) =>
    configKeyOf(key.value),
  );
  const type = configuredByKey(document, path);
  if (type) {
    const keys = offer.configKeyChoices(asker, type, taken);
    if (document.kind !== 'project') return keys;
    const folders = foldersBelow(asker, path).filter(({ label }) => !taken.includes(label));
    return [
      ...folders,
      ...keys.map((key) => ({ ...key, label: `+${key.label.replace('_hook', '-hook')}`, rank: 1 })),
    ];
  }
  const kind = meaningInYaml(document, path, true)?.kind;
  if (kind === 'test') return offer.testChoices(asker);
  if (kind === 'var' && document.kind === 'properties') return offer.varChoices(asker);
  if (kind === 'macro') return macroChoices(asker, true);
  const test = testTakingKey(project, document, path);
  const parameters = test ? (documented(project, macroEntity(test)).parameters ?? []) : [];
  const given = ['model', ...(path.includes('columns') ? ['column_name'] : []), ...taken];
  const own = parameters
    .filter(({ name }) => !given.includes(name))
    .map(({ name, defaultSource, summary }, rank): Choice => ({
      label: name,
      kind: 'key',
      note: defaultSource,
      rank,
      describe: (write) => write.text(summary),
    }));
  if (!test || path.at(-2) === 'arguments') return own;
  const sections = ['config', ...(project.configuration.isAtLeast('1.10.5') ? ['arguments'] : [])];
  return [
    ...sections
      .filter((key) => !taken.includes(key))
      .map((label): Choice => ({ label, kind: 'keyword', rank: -1 })),
    ...own,
  ];
}

function valueChoices(asker: offer.Asker, document: Document, path: KeyPath): Choice[] {
  const [section = ''] = path;
  if (configuredByKey(document, path)) return offer.configValueChoices(asker, configKeyOf(path.at(-1)));
  const meaning = meaningInYaml(document, path, false);
  if (meaning?.kind === 'test') return offer.testChoices(asker);
  if (meaning?.kind === 'model' && meaning.role === 'use')
    return offer.nodeChoices(asker, ({ kind }) => kind === 'model');
  if (meaning?.role === 'properties') {
    const here = new Set(
      listOf(valueAt(document.yaml, section)).map((entry) => scalarAt(entry, 'name')?.value),
    );
    const isDescribed = (name: string): boolean =>
      here.has(name) ||
      asker.project.indexes.properties
        .entriesNamed(section as 'models', name)
        .some(({ origin }) => origin.file !== asker.file);
    const kind = FOLDER_OF_SECTION.get(section);
    const all =
      meaning.kind === 'macro'
        ? macroChoices(asker, false)
        : offer.nodeChoices(asker, (each) => each.kind === kind && each.packageName === asker.packageName);
    return all.filter(({ label }) => !isDescribed(label));
  }
  const key = String(path.findLast((step) => typeof step === 'string'));
  const takesRelation =
    testStepOf(path) === undefined
      ? ['depends_on', 'model', 'relation', 'input'].includes(key)
      : /^to$|model|relation|table|seed|source/.test(key);
  const calls = takesRelation && document.kind === 'properties' ? entitiesOf(GLOBALS, 'function') : [];
  return calls
    .filter(({ name }) => name === 'ref' || name === 'source')
    .map((entity) => offer.entityChoice(asker, entity, false));
}

function macroChoices({ project, packageName }: offer.Asker, isAnyPackage: boolean): Choice[] {
  return project
    .macros()
    .filter(
      (macro) => macro.kind !== 'materialization' && (isAnyPackage || macro.packageName === packageName),
    )
    .map((macro) => ({
      label:
        macro.owner.kind === 'installed' && macro.packageName !== packageName
          ? `${macro.packageName}.${macro.name}`
          : macro.name,
      kind: 'macro',
      describe: (write) => describeEntity(write, macroEntity(macro), packageName),
    }));
}

/** The packages, folders and nodes that can follow a path of dbt_project.yml. */
function foldersBelow({ project }: offer.Asker, [section = '', ...steps]: KeyPath): Choice[] {
  const above = steps.slice(0, -1);
  return inventoryOf(project)
    .nodes()
    .filter(({ kind }) => kind === FOLDER_OF_SECTION.get(section))
    .flatMap(({ packageName, path = '', name }): Choice[] => {
      const fqn = [packageName, ...path.split(/[\\/]/).slice(0, -1), name];
      const label = above.every((step, index) => step === fqn[index]) ? fqn[above.length] : undefined;
      return label ? [{ label, kind: above.length === fqn.length - 1 ? 'model' : 'package' }] : [];
    });
}

const FOLDER_OF_SECTION = new Map<string | number, FolderKind>([
  ['models', 'model'],
  ['seeds', 'seed'],
  ['snapshots', 'snapshot'],
  ['analyses', 'analysis'],
  ['tests', 'test'],
  ['data_tests', 'test'],
  ['functions', 'function'],
]);
