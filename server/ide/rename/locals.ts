import * as l10n from '@vscode/l10n';
import type { Syntax } from '../../jinja';
import type { Project, Span } from '../../project';
import { type Fragment, fragmentAt, macroTarget, symbolsOf } from '../../analysis/symbols';
import { nameRange, touches } from '../../analysis/symbols/calls';
import { type Local, localAt } from '../../analysis/symbols/locals';
import { namesIn, usesOfLocal } from '../semantics/variables';
import { replaceNames } from './edits';
import { requireJinjaName } from './macros';
import { type RenamePlan, RenameRefusal } from './types';

export interface LocalUse {
  span: Span;
  local: Local;
  fragment: Fragment;
}

export function localUseAt(project: Project, file: string, offset: number): LocalUse | undefined {
  const document = symbolsOf(project).document(file);
  const fragment = document && fragmentAt(document, offset);
  const named = fragment && namesIn(fragment).find((each) => touches(fragment.toFile(each), offset));
  const local = named && localAt(fragment.locals, named.name, named.start);
  return local && !local.isImplicit ? { span: fragment.toFile(named), local, fragment } : undefined;
}

/** A variable of `set`, `for` or `with`, or a macro's parameter with the keyword arguments that fill it. */
export function planLocal(
  project: Project,
  { local, fragment, span }: LocalUse,
  newName: string,
): RenamePlan {
  requireJinjaName(newName);
  const { name: oldName, scope } = local;
  const names = namesIn(fragment);
  const own = usesOfLocal(fragment, local);
  const clashes =
    names.some(({ name, start }) => name === newName && touches(scope, start)) ||
    own.some(({ start }) => localAt(fragment.locals, newName, start)) ||
    fragment.locals.some((other) => other.name === newName && other.scope === scope);
  if (clashes) throw new RenameRefusal(l10n.t("'{0}' already means something else in a template.", newName));
  const binder = fragment.locals.find((each) => each.name === oldName && each.scope === scope)?.binder;
  const edits = [
    ...own.map((each) => ({ ...fragment.toFile(each), text: newName })),
    ...(binder?.typename === 'Macro'
      ? replaceNames(project, keywordsFor(project, span.file, binder, oldName), oldName, newName)
      : []),
  ];
  return { oldName, newName, edits, moves: [], nodes: [] };
}

function keywordsFor(
  project: Project,
  file: string,
  definition: Syntax.Macro,
  name: string,
): { name: string; span: Span }[] {
  const symbols = symbolsOf(project);
  const macro = project
    .macros()
    .find((each) => each.file === file && each.nameSpan.start === definition.name.start);
  const uses = macro ? symbols.occurrencesOf(macroTarget(macro)).filter(({ role }) => role === 'use') : [];
  // Tests, materializations and dispatched macros get arguments from YAML, dbt or a shared call, which cannot
  // be updated.
  if (definition.tag !== 'macro' || uses.some(({ kind }) => kind !== 'macro'))
    throw new RenameRefusal(l10n.t('The parameters of tests and dispatched macros cannot be renamed.'));
  return uses.flatMap(({ call, fragment }) =>
    (call?.args ?? []).flatMap((argument) =>
      fragment && argument.typename === 'Keyword' && argument.name === name
        ? [{ name, span: fragment.toFile(nameRange(argument)) }]
        : [],
    ),
  );
}
