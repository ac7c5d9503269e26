/** The edits to a column's mentions outside SQL. */
import { pairAt, scalarAt, type YamlNode } from '../../../base/yaml';
import { applyChanges } from '../../../base/textChange';
import type { Replacement } from '../../../checks';
import { type Project, readsAsText } from '../../../project';
import { flow } from '../../authoring/yaml/writer';
import type { ColumnMention } from '../../columns/mentions';
import { pairAfter } from '../yamlEdits';
import { inJinjaString } from './template';
import type { Names } from './types';

export function mentionEdits(project: Project, mention: ColumnMention, names: Names): Replacement[] {
  const { spans, form, yaml } = mention;
  const file = spans[0]?.file ?? '';
  const text = project.files.read(file) ?? '';
  const added = (key: string, value: string): Replacement[] =>
    keyAfterName(file, text, yaml?.parent, `${key}: ${value}`);
  // Metrics and queries use an element by its name, so that stays.
  if (form === 'element') return added('expr', flow(names.spelling));
  const edits = nameEdits(text, mention, form === 'sql' ? names.spelling : names.newName);
  if (form !== 'entry' || names.spelling === names.newName) return edits;
  const quote = scalarAt(yaml?.parent, 'quote');
  return [
    ...edits,
    ...(quote ? [{ file, start: quote.start, end: quote.end, text: 'true' }] : added('quote', 'true')),
  ];
}

function nameEdits(source: string, { spans, yaml, quote }: ColumnMention, name: string): Replacement[] {
  const scalar = yaml?.scalar;
  const text = inJinjaString(name, scalar?.style === 'double' ? '"' : quote);
  const edits = spans.map((span) => ({ ...span, text }));
  const [first] = spans;
  if (!first || scalar?.style !== 'plain' || (/^[\p{L}\p{N}_ ]+$/u.test(name) && readsAsText(name)))
    return edits;
  const value = applyChanges(source.slice(0, scalar.end), edits)
    .slice(scalar.start)
    .replaceAll(/\s*\n\s*/g, ' ');
  return [{ file: first.file, start: scalar.start, end: scalar.end, text: flow(value) }];
}

function keyAfterName(
  file: string,
  text: string,
  mapping: YamlNode | undefined,
  written: string,
): Replacement[] {
  const pair = pairAt(mapping, 'name');
  return mapping?.type === 'map' && pair ? [pairAfter(file, text, mapping, pair, written)] : [];
}
