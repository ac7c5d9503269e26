import type { Project } from '../../project';
import { siteAt, type Cursor } from '../semantics/site';
import { fragmentAt, symbolsOf, type Document } from '../../analysis/symbols';
import { parseDocument } from '../../analysis/symbols/document';
import { completeTemplate } from './template';
import type { Completions } from './types';
import { completeYaml } from './yaml';

export type { Choice, Completions } from './types';

/** Everything that fits the place, each label once. Narrowing by what is typed is the editor's work. */
export function completionsAt(project: Project, { file, offset }: Cursor): Completions | undefined {
  const document = symbolsOf(project).document(file);
  if (!document) return undefined;
  const context = { project, file, packageName: document.packageName };
  const site = siteAt(project, withStringClosed(document, offset), offset);
  const isYaml = document.kind === 'properties' || document.kind === 'project';
  const found = site
    ? completeTemplate(context, site)
    : isYaml
      ? completeYaml(context, document, offset)
      : undefined;
  const seen = new Set<string>();
  const choices = found?.choices
    .toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0))
    .filter(({ label, suffix = '' }) => !seen.has(label + suffix) && seen.add(label + suffix));
  return found && choices && { span: found.span, choices };
}

/** Closes a half-typed string, which would otherwise run to the next quote in the file. */
function withStringClosed(document: Document, offset: number): Document {
  const { file, text, kind, packageName } = document;
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
  const quote = /(?:^|[(,=:])\s*(['"])[\p{L}\p{N}_.+-]*$/u.exec(line)?.[1];
  const [word = '', next] = /^[^\s'",)}]*(?=[ \t]*([^]?))/.exec(text.slice(offset, offset + 200)) ?? [];
  if (!quote || next === quote || !fragmentAt(document, offset)?.errors.length) return document;
  const closer = next === ')' || next === ',' ? quote : `${quote})`;
  const end = offset + word.length;
  return parseDocument(file, text.slice(0, end) + closer + text.slice(end), kind, packageName);
}
