import type { KeyPath } from '../../project';
import type { FolderKind } from '../../project/packages';
import { describeEntity } from '../hover/entities';
import { documented, entitiesOf, macroEntity } from '../semantics/entity';
import { GLOBALS } from '../semantics/builtinDocs';
import { listNodeNames } from '../semantics/nameIndex';
import { configKeyOf, configuredByKey, testTakingKey } from '../semantics/site';
import type { Document } from '../../analysis/symbols';
import { testStepOf } from '../../analysis/symbols/document';
import { classifyYamlName } from '../../analysis/symbols/yamlMentions';
import { listOf, pairsOf, scalarAt, valueAt } from '../../base/yaml';
import * as offer from './choices';
import { schemaKeyChoices, schemaValueChoices } from './schemaChoices';
import type { Choice, Completions } from './types';
import { asKey, yamlCursorAt } from './yamlCursor';

export function completeYaml(
  context: offer.CompletionContext,
  original: Document,
  offset: number,
): Completions | undefined {
  const cursor = yamlCursorAt(original, offset);
  if (!cursor?.isWholeScalar) return undefined;
  const { document, path, isKey, span } = cursor;
  const keys = (at: KeyPath): Choice[] =>
    [...keyChoices(context, document, at), ...schemaKeyChoices(context.project, document, at)].map((choice) =>
      asKey(choice, cursor),
    );
  if (isKey) return { span, choices: keys(path) };
  const values = [
    ...valueChoices(context, document, path),
    ...schemaValueChoices(context.project, document, path),
  ];
  // The first key of an item reads as the whole item until its colon is typed.
  const firstKeys = cursor.mayBeFirstKey && testStepOf(path) !== path.length - 2 ? keys([...path, '']) : [];
  return { span, choices: [...values, ...firstKeys] };
}

function keyChoices(context: offer.CompletionContext, document: Document, path: KeyPath): Choice[] {
  const { project } = context;
  const taken = pairsOf(valueAt(document.yaml, ...path.slice(0, -1))).map(({ key }) =>
    configKeyOf(key.value),
  );
  const type = configuredByKey(document, path);
  if (type) {
    const keys = offer.configKeyChoices(context, type, taken);
    if (document.kind !== 'project') return keys;
    const folders = foldersBelow(context, path).filter(({ label }) => !taken.includes(label));
    return [
      ...folders,
      ...keys.map((key) => ({ ...key, label: `+${key.label.replace('_hook', '-hook')}`, rank: 1 })),
    ];
  }
  const kind = classifyYamlName(document, path, true)?.kind;
  if (kind === 'test') return offer.testChoices(context);
  if (kind === 'var' && document.kind === 'properties') return offer.varChoices(context);
  if (kind === 'macro') return macroChoices(context, true);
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

function valueChoices(context: offer.CompletionContext, document: Document, path: KeyPath): Choice[] {
  const [section = ''] = path;
  if (configuredByKey(document, path)) return offer.configValueChoices(context, configKeyOf(path.at(-1)));
  const nameClass = classifyYamlName(document, path, false);
  if (nameClass?.kind === 'test') return offer.testChoices(context);
  if (nameClass?.kind === 'model' && nameClass.role === 'use')
    return offer.nodeChoices(context, ({ kind }) => kind === 'model');
  if (nameClass?.role === 'properties') {
    const here = new Set(
      listOf(valueAt(document.yaml, section)).map((entry) => scalarAt(entry, 'name')?.value),
    );
    const isDescribed = (name: string): boolean =>
      here.has(name) ||
      context.project.indexes.properties
        .entriesNamed(section as 'models', name)
        .some(({ origin }) => origin.file !== context.file);
    const kind = FOLDER_OF_SECTION.get(section);
    const all =
      nameClass.kind === 'macro'
        ? macroChoices(context, false)
        : offer.nodeChoices(
            context,
            (each) => each.kind === kind && each.packageName === context.packageName,
          );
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
    .map((entity) => offer.entityChoice(context, entity, false));
}

function macroChoices({ project, packageName }: offer.CompletionContext, isAnyPackage: boolean): Choice[] {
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
function foldersBelow({ project }: offer.CompletionContext, [section = '', ...steps]: KeyPath): Choice[] {
  const above = steps.slice(0, -1);
  return listNodeNames(project)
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
