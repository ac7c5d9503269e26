/** The keys and values that the installed dbt's JSON schemas give a place in YAML. */
import * as l10n from '@vscode/l10n';
import type { Document } from '../../analysis/symbols';
import { testStepOf } from '../../analysis/symbols/document';
import { valuesAt } from '../../analysis/yamlSchemas/paths';
import { pairsOf, valueAt } from '../../base/yaml';
import type { KeyPath, Project } from '../../project';
import { configValues } from '../adapter/configKeys';
import { describeProperty } from '../hover/properties';
import { schemaOfDocument, schemaPath, usableKeys } from '../semantics/propertyKeys';
import { configKeyOf, configuredByKey } from '../semantics/site';
import type { Choice } from './types';

/** @param path Ends in the key being typed. */
export function schemaKeyChoices(project: Project, document: Document, path: KeyPath): Choice[] {
  const schema = schemaOfDocument(project, document);
  const mapping = path.slice(0, -1);
  const test = testStepOf(path);
  // The schemas list the config keys of every adapter, and have no tests' names. Both come from the project.
  const isTestName = test === path.length - 3 && !valueAt(document.yaml, ...mapping, 'test_name');
  if (!schema || configuredByKey(document, path) || isTestName) return [];
  const taken = pairsOf(valueAt(document.yaml, ...mapping)).map(({ key }) => key.value);
  const hidden = [
    ...(taken.includes('tests') ? ['data_tests'] : []),
    ...(test !== undefined && path.includes('columns') ? ['column_name'] : []),
  ];
  return [...usableKeys(project, schema, mapping)]
    .filter(([key]) => !taken.includes(key) && !hidden.includes(key))
    .map(([label, { isRequired }]) => ({
      label,
      kind: 'key',
      note: isRequired ? l10n.t('required') : undefined,
      rank: test === undefined ? Number(!isRequired) : 100,
      describe: (write) => describeProperty(write, schema, [...mapping, label]),
    }));
}

export function schemaValueChoices(project: Project, document: Document, path: KeyPath): Choice[] {
  const schema = schemaOfDocument(project, document);
  const isKnown =
    configuredByKey(document, path) && configValues(project, configKeyOf(path.at(-1))).length > 0;
  if (!schema || isKnown) return [];
  return valuesAt(schema, schemaPath(path)).map((value, rank) => ({
    label: String(value),
    kind: typeof value === 'boolean' ? 'keyword' : 'value',
    rank,
  }));
}
