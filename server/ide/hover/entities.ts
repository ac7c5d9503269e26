import * as l10n from '@vscode/l10n';
import { unique, type IndexedMacro } from '../../project';
import { hasFile, implementationOf } from '../adapter/dispatch';
import { documented, shortNameOf, signatureOf, type Entity } from '../semantics/entity';
import { macrosRunBy } from '../navigation/definition';
import type { Watched } from './watch';
import { paragraphs, type Writer } from './writer';

/** Describes an entity: its signature, its documentation, and the code that it runs. */
export function describeEntity(write: Writer, undocumented: Entity, fromPackage: string): string {
  const { project } = write;
  const entity = documented(project, undocumented);
  const { macro, python, value, summary, parameters = [] } = entity;
  const described = parameters.filter((parameter) => parameter.summary);
  const running = macro && implementationOf(project, macro, fromPackage);
  const delegates = python ? macrosRunBy(project, python.member) : [];
  return paragraphs([
    write.block(headingOf(entity)),
    write.text(summary),
    described
      .map(
        (parameter) =>
          `- ${write.code(parameter.name)} ${write.text(parameter.summary).replaceAll(/\s+/g, ' ')}`,
      )
      .join('\n'),
    value !== undefined && write.value(value),
    running &&
      (running === macro
        ? l10n.t('Defined in {0}', placeOf(write, macro))
        : l10n.t(
            'On {0}, runs {1}',
            write.text(project.configuration.profile.adapterType),
            namedPlaceOf(write, running),
          )),
    python &&
      l10n.t('Defined in {0}', `${write.code(python.member.owner.name)}, ${write.link(python.member.span)}`),
    delegates.length > 0 && l10n.t('Runs {0}', delegates.map((each) => namedPlaceOf(write, each)).join(', ')),
  ]);
}

export function describeWatched(
  write: Writer,
  title: string,
  watched: Watched | undefined,
): string | undefined {
  if (!watched) return undefined;
  return paragraphs([
    watched.failure ? l10n.t('This fails: {0}', write.text(watched.failure)) : title,
    ...unique(watched.values.map((value) => write.output(value))),
    watched.hasMore && l10n.t('and so on, for each turn of the loop'),
    watched.isUncertain &&
      `*${l10n.t('The warehouse has not answered what this asks. Open the preview to ask it.')}*`,
  ]);
}

function headingOf(entity: Entity): string {
  const { macro, kind } = entity;
  if (macro) return `{% ${macro.kind} ${signatureOf({ ...entity, name: shortNameOf(macro) })} %}`;
  return kind === 'filter' ? `{{ … | ${signatureOf(entity)} }}` : `{{ ${signatureOf(entity)} }}`;
}

function placeOf(write: Writer, macro: IndexedMacro): string {
  const owner = write.text(macro.packageName);
  return hasFile(macro) ? `${owner}, ${write.link(macro.nameSpan)}` : owner;
}

function namedPlaceOf(write: Writer, macro: IndexedMacro): string {
  return `${write.code(macro.name)} (${placeOf(write, macro)})`;
}
