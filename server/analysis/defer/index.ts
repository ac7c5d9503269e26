import path from 'node:path';
import type { Compiled, CompileOptions } from '../../compile';
import { Relation } from '../../compile/context/adapter/relation';
import type { Context } from '../../compile/context/context';
import { isEphemeral, type Node } from '../../project';
import type { Deferral } from '../../protocol/defer';
import type { Analysis } from '../analysis';
import { targetFolder } from '../targetFolder';
import { type DeferChoice, deferChoice } from './choice';
import { MANIFEST_FILE, readState, type State, stateError } from './state';

export { deferChoice, type DeferSettings } from './choice';

export type DeferOptions = Pick<CompileOptions, 'relationFor' | 'deferRelationOf'>;

/**
 * Add these to any compile whose SQL is shown or sent. Leave them out where SQL is only analysed,
 * as lineage knows each node by its own relation.
 *
 * @param selected The nodes of a command that works on several. dbt prefers their own relations.
 */
export function deferOptions(
  analysis: Pick<Analysis, 'deferSettings' | 'project'>,
  selected: readonly Node[] = [],
): DeferOptions {
  const choice = deferChoice(analysis);
  if (!choice) return {};
  const selectedIds = new Set(selected.map(({ id }) => id));
  let state: State | undefined;
  const deferRelationOf = ({ adapter }: Context, node: Node): Relation | undefined => {
    const found = (state ??= stateOf(analysis, choice)).relations.get(node.id);
    return found && Relation.create(adapter, found);
  };
  return {
    deferRelationOf,
    relationFor(context, target) {
      const isSelected = selectedIds.has(target.id);
      // Before 1.8, dbt replaced each node that was not selected with the state's, whatever it had become since.
      if (context.configuration.isAtLeast('1.8') ? isEphemeral(target) : isSelected) return undefined;
      const deferred = deferRelationOf(context, target);
      if (!deferred || (choice.favorsState && !isSelected)) return deferred;
      const own = { database: target.database, schema: target.schema, identifier: target.alias };
      return context.database?.getRelation(own) ? undefined : deferred;
    },
  };
}

/** Undefined when this SQL reads nothing from the state. */
export function deferralIn(analysis: Analysis, { deferred = [] }: Compiled): Deferral | undefined {
  const choice = deferred.length > 0 && deferChoice(analysis);
  if (!choice) return undefined;
  const { generatedAt } = stateOf(analysis, choice);
  return { parents: deferred.map(({ name }) => name), favorsState: choice.favorsState, generatedAt };
}

/** Throws a message for the user when deferring to this file would fail, or change nothing. */
export function checkManifest(analysis: Analysis, file: string): void {
  if (path.basename(file) !== MANIFEST_FILE)
    throw stateError(`dbt reads only a file named ${MANIFEST_FILE}.`);
  const { relations } = stateOf(analysis, { folder: path.dirname(file), favorsState: false });
  if (analysis.project.nodes().some(({ id }) => relations.has(id))) return;
  throw stateError(`${file} has none of the models of ${analysis.project.name()}.`);
}

/** Throws a message for the user when the state is unusable. */
export function stateOf({ project }: Pick<Analysis, 'project'>, { folder }: DeferChoice): State {
  if (folder === undefined)
    throw stateError('--defer is on, but nothing names a state. Set headwater.deferState, or add --state.');
  if (project.files.real(folder) === project.files.real(targetFolder(project)))
    throw stateError(`dbt overwrites the manifest in ${folder} on every run. Copy it to another folder.`);
  return readState(folder);
}
