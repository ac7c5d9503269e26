import * as l10n from '@vscode/l10n';
import type { Document } from '../../analysis/symbols';
import type { Schema } from '../../analysis/yamlSchemas/installed';
import { keysAt, schemasAt, typesOf, valuesAt } from '../../analysis/yamlSchemas/paths';
import { type KeyPath, type Span, unique } from '../../project';
import { configValues } from '../adapter/configKeys';
import { schemaOfDocument, schemaPath, usableKeys } from '../semantics/propertyKeys';
import { configKeyOf, configuredByKey, yamlSiteAt } from '../semantics/site';
import { describeSetting } from './config';
import { PROPERTY_DOCS } from './propertyDocs';
import { paragraphs, type Writer } from './writer';

const MAX_KEYS = 20;

/** The hover for a key of YAML that dbt's schemas know, or for one of the values that they list for it. */
export function propertyHover(
  write: Writer,
  document: Document,
  offset: number,
): { span: Span; markdown: string } | undefined {
  const schema = schemaOfDocument(write.project, document);
  const site = schema && yamlSiteAt(document, offset);
  if (!schema || !site) return undefined;
  const { scalar, path, isKey } = site;
  const isAmong = (values: (string | boolean)[]): boolean => values.map(String).includes(scalar.value);
  const key = configKeyOf(path.at(-1));
  const markdown =
    !isKey && configuredByKey(document, path) && isAmong(configValues(write.project, key))
      ? describeSetting(write, key, undefined)
      : (isKey || isAmong(valuesAt(schema, schemaPath(path)))) && describeProperty(write, schema, path);
  return markdown
    ? { span: { file: document.file, start: scalar.start, end: scalar.end }, markdown }
    : undefined;
}

/** Undefined for a key that the schema does not list, such as a folder or a key of `meta`. */
export function describeProperty(write: Writer, schema: Schema, path: KeyPath): string | undefined {
  const { project } = write;
  const [mapping, key] = [path.slice(0, -1), String(path.at(-1))];
  const listed =
    usableKeys(project, schema, mapping).get(key) ?? keysAt(schema, schemaPath(mapping)).get(key);
  if (!listed) return undefined;
  const forms = schemasAt(schema, schemaPath(path));
  const owner = configKeyOf(mapping.findLast((step) => typeof step === 'string') ?? '');
  const summary = PROPERTY_DOCS.get(`${owner}.${key}`) ?? PROPERTY_DOCS.get(key);
  const values = valuesAt(schema, schemaPath(path)).map((value) => write.code(String(value)));
  const keys = [path, [...path, 0]].flatMap((each) => [...usableKeys(project, schema, each).keys()]);
  const types = unique(forms.flatMap(typesOf)).map((type) => YAML_TYPES[type] ?? type);
  return paragraphs([
    [`**${write.text(key)}**`, types.join(', '), listed.isRequired && l10n.t('required')]
      .filter(Boolean)
      .join(' · '),
    write.text(summary ?? forms.find(({ description }) => description)?.description),
    values.length > 0 && l10n.t('Choices: {0}', values.join(', ')),
    keys.length > 0 &&
      keys.length <= MAX_KEYS &&
      !key.endsWith('tests') &&
      l10n.t('Keys: {0}', keys.map((each) => write.code(each)).join(', ')),
  ]);
}

const YAML_TYPES: Partial<Record<string, string>> = { array: 'list', object: 'mapping' };
