/** Completion candidates for each kind of name, independent of the syntax around the cursor. */
import * as l10n from '@vscode/l10n';
import { str } from '../../jinja';
import { versionsOf } from '../../project/nodes/versions';
import { groupBy, type IndexedMacro, type Project, type ResourceType } from '../../project';
import { configKeys, configValues } from '../adapter/configKeys';
import { describeVar } from '../hover';
import { describeSetting } from '../hover/config';
import { describeEntity } from '../hover/entities';
import { describeNode, describeSource } from '../hover/nodes';
import { shownValue } from '../hover/writer';
import { macroEntity, parameterLabel, shortNameOf, type Entity } from '../semantics/entity';
import { listNodeNames, listVars, type NodeName, listTables } from '../semantics/nameIndex';
import type { Choice } from './types';

/** Where the completion was asked for. */
export interface CompletionContext {
  project: Project;
  packageName: string;
  file: string;
}

const MAX_NOTE_LENGTH = 40;

/** Disabled nodes are offered last, since another target may enable them. */
export function nodeChoices(
  { project, packageName }: CompletionContext,
  isWanted: (node: NodeName) => boolean,
): Choice[] {
  const disabled = new Set(
    project.lastDisabled.flatMap((node) =>
      node.version === undefined ? [`${node.packageName} ${node.name}`] : [],
    ),
  );
  const byName = groupBy(listNodeNames(project).filter(isWanted), ({ name }) => name);
  return [...byName].map(([name, same]): Choice => {
    const { kind, packageName: owner } =
      same.find((each) => each.packageName === project.name()) ?? (same[0] as NodeName);
    const isDisabled = same.every((each) => disabled.has(`${each.packageName} ${name}`));
    return {
      label: name,
      kind: 'model',
      note: owner === packageName ? kind : `${kind} · ${owner}`,
      isDisabled,
      rank: isDisabled ? 2 : Number(owner !== packageName),
      describe(write) {
        const named = project.indexes.nodes.named(name).filter((node) => node.packageName === owner);
        const node = named.find(({ version, latestVersion }) => version === latestVersion) ?? named[0];
        return node && describeNode(write, node);
      },
    };
  });
}

export function packageChoices(names: Iterable<string>): Choice[] {
  return [...new Set(names)].map((label) => ({ label, kind: 'package', note: l10n.t('package'), rank: 3 }));
}

export function versionChoices({ project }: CompletionContext, model: string): Choice[] {
  return project.indexes.properties
    .entriesNamed('models', model)
    .flatMap(versionsOf)
    .map(({ v, latest }) => ({
      label: str(v),
      kind: 'value',
      note: str(v) === str(latest) ? l10n.t('latest') : undefined,
    }));
}

export function sourceChoices({ project }: CompletionContext): Choice[] {
  return [...groupBy(project.indexes.properties.entriesOf('sources'), ({ name }) => name)].map(
    ([name, entries]) => ({
      label: name,
      kind: 'source',
      describe: (write) => describeSource(write, name, entries),
    }),
  );
}

export function tableChoices({ project }: CompletionContext, sourceName = ''): Choice[] {
  const tables = project.indexes.properties.entriesNamed('sources', sourceName).flatMap(listTables);
  return tables.map(({ name }) => ({
    label: name,
    kind: 'table',
    describe(write) {
      const [node] = project.indexes.nodes.sourcesNamed(sourceName, name);
      return node && describeNode(write, node);
    },
  }));
}

export function varChoices({ project, packageName }: CompletionContext): Choice[] {
  return listVars(project, packageName).map(({ name, value }) => ({
    label: name,
    kind: 'var',
    note: shownValue(project, value).slice(0, MAX_NOTE_LENGTH).toWellFormed(),
    describe: (write) => describeVar(write, name, packageName),
  }));
}

export function docChoices({ project, packageName }: CompletionContext, inPackage?: string): Choice[] {
  const blocks = project.docs().filter((block) => inPackage === undefined || block.packageName === inPackage);
  return blocks.map(({ name, packageName: owner, contents }) => ({
    label: name,
    kind: 'doc',
    note: owner === packageName ? undefined : owner,
    rank: Number(owner !== packageName),
    describe: (write) => write.text(contents),
  }));
}

/** The names that have an implementation for this adapter. */
export function dispatchChoices({ project }: CompletionContext, inFile: readonly Entity[]): Choice[] {
  const prefixes = [...project.configuration.adapter.types, 'default'].map((type) => `${type}__`);
  return [...project.macros(), ...inFile].flatMap(({ name }): Choice[] => {
    const prefix = prefixes.find((each) => name.startsWith(each));
    return prefix ? [{ label: name.slice(prefix.length), kind: 'macro' }] : [];
  });
}

export function testChoices(context: CompletionContext): Choice[] {
  const isTest = ({ name }: IndexedMacro): boolean => name.startsWith('test_');
  return context.project
    .macros()
    .filter(isTest)
    .map((macro) => {
      const isFromPackage = macro.owner.kind === 'installed' && macro.packageName !== context.packageName;
      const name = macro.kind === 'test' ? shortNameOf(macro) : macro.name.slice('test_'.length);
      return {
        label: isFromPackage ? `${macro.packageName}.${name}` : name,
        kind: 'test',
        rank: Number(isFromPackage),
        describe: (write) => describeEntity(write, macroEntity(macro), context.packageName),
      };
    });
}

export function configKeyChoices(
  { project }: CompletionContext,
  type: ResourceType,
  taken: readonly string[] = [],
): Choice[] {
  return configKeys(project, type)
    .filter(({ name }) => !taken.includes(name))
    .map(({ name, addedBy }) => ({
      label: name,
      kind: 'key',
      note: addedBy,
      describe: (write) => describeSetting(write, name, undefined),
    }));
}

export function configValueChoices({ project }: CompletionContext, key: string): Choice[] {
  return configValues(project, key).map((value, rank) => ({
    label: String(value),
    kind: typeof value === 'boolean' ? 'keyword' : 'value',
    rank,
  }));
}

/** @param isCalled Brackets follow already, so none are added. */
export function entityChoice(
  { project, packageName }: CompletionContext,
  entity: Entity,
  isCalled: boolean,
  label = entity.name,
): Choice {
  const { kind, parameters, macro, value } = entity;
  const required = parameters?.filter(({ isOptional }) => !isOptional) ?? [];
  const needsBrackets = parameters && !isCalled && (kind !== 'filter' || required.length > 0);
  const named = macro ? undefined : NAMED_ARGUMENTS.get(label);
  const stops =
    required.map(({ name }, index) => `\${${index + 1}:${name}}`).join(', ') ||
    (parameters?.length ? '$1' : '');
  return {
    label,
    kind,
    suffix: parameters && `(${parameters.map(parameterLabel).join(', ')})`,
    note:
      value === undefined
        ? macro?.packageName
        : shownValue(project, value).slice(0, MAX_NOTE_LENGTH).toWellFormed(),
    snippet: needsBrackets ? `${label}(${named ?? stops})` : undefined,
    opens: needsBrackets && parameters.length > 0 ? (named ? 'suggestions' : 'signature') : undefined,
    describe: (write) =>
      kind === 'local' || kind === 'package' ? undefined : describeEntity(write, entity, packageName),
  };
}

/** The calls whose arguments are themselves completed. */
const NAMED_ARGUMENTS = new Map([
  ['ref', "'$1'"],
  ['source', "'$1', '$2'"],
  ['var', "'$1'"],
  ['doc', "'$1'"],
  ['dispatch', "'$1'"],
  ['config', '$1'],
]);
