import type { Project, Span } from '../../project';
import { nodeAround, type Cursor, type Site } from '../semantics/site';
import { subjectAt, type Subject } from '../semantics/subject';
import { nodeTarget, symbolsOf, type Target } from '../../analysis/symbols';
import type { Local } from '../../analysis/symbols/locals';
import { usesOfLocal } from '../semantics/variables';
import { placesOf } from './definition';

export interface Reference {
  span: Span;
  isDefinition: boolean;
}

/** In every package. For a model or a table, also the calls that reach it without writing its name. */
export async function referencesAt(
  project: Project,
  cursor: Cursor,
  signal?: AbortSignal,
): Promise<Reference[]> {
  const subject = subjectAt(project, cursor);
  if (subject?.kind === 'entity' && subject.entity.local)
    return localReferences(subject.site, subject.entity.local);
  const target = subject && targetOf(project, subject);
  if (!target) return [];
  const indirect = await indirectUses(project, target, signal);
  const written = symbolsOf(project).referencesTo(target);
  // A model's definition is its file, where its name is not written.
  const file = written.some(({ role }) => role === 'definition') ? [] : placesOf(project, target);
  return [
    ...file.map((span) => ({ span, isDefinition: true })),
    ...written.map(({ span, role }) => ({ span, isDefinition: role === 'definition' })),
    ...indirect.map((span) => ({ span, isDefinition: false })),
  ];
}

/** The references in the cursor's own file. */
export function highlightsAt(project: Project, cursor: Cursor): Reference[] {
  const subject = subjectAt(project, cursor);
  if (subject?.kind === 'entity' && subject.entity.local)
    return localReferences(subject.site, subject.entity.local);
  if (subject?.kind !== 'symbol') return [];
  return symbolsOf(project)
    .occurrencesIn(cursor.file)
    .filter(({ target }) => target?.key === subject.target.key)
    .map(({ span, role }) => ({ span, isDefinition: role === 'definition' }));
}

export async function indirectUses(project: Project, target: Target, signal?: AbortSignal): Promise<Span[]> {
  if (target.kind !== 'model' && target.kind !== 'table') return [];
  await project.index({ signal, codeOnly: true });
  // Look the node up again, since an edit during the wait may have replaced it.
  const node = project.node(target.node.id);
  return node ? symbolsOf(project).indirectUsesOf(node) : [];
}

/** In a model, `this` and `config` stand for the model. */
function targetOf(project: Project, subject: Subject): Target | undefined {
  if (subject.kind === 'symbol') return subject.target;
  const isSelf = subject.kind === 'entity' && ['this', 'config'].includes(subject.entity.name);
  const node = isSelf ? nodeAround(project, subject.document, subject.span.start) : undefined;
  return node && nodeTarget(node);
}

function localReferences({ fragment }: Site, local: Local): Reference[] {
  return usesOfLocal(fragment, local).map((range) => ({
    span: fragment.toFile(range),
    isDefinition: fragment.locals.some(({ start, isImplicit }) => start === range.start && !isImplicit),
  }));
}
