import path from 'node:path';
import type { Compiled, CompileOptions } from '../../compile';
import { Relation } from '../../compile/adapter/relation';
import type { Context } from '../../compile/context/context';
import { isEphemeral, type Node, textAt } from '../../project';
import type { Deferral } from '../../protocol/defer';
import type { ProjectSession } from '../../workspace/session';
import { type DeferChoice, deferChoice } from './choice';
import { MANIFEST_FILE, readState, type State, stateError } from './state';

export { deferChoice } from './choice';

export type DeferOptions = Pick<CompileOptions, 'relationFor' | 'deferRelationOf'>;

/**
 * Add these to any compile whose SQL is shown or sent. Leave them out where SQL is only analysed,
 * as lineage knows each node by its own relation.
 *
 * @param selected The nodes of a command that works on several. dbt prefers their own relations.
 */
export function deferOptions(session: ProjectSession, selected: readonly Node[] = []): DeferOptions {
  const choice = deferChoice(session);
  if (!choice) return {};
  const selectedIds = new Set(selected.map(({ id }) => id));
  let state: State | undefined;
  const deferRelationOf = ({ dialect }: Context, node: Node): Relation | undefined => {
    const found = (state ??= stateOf(session, choice)).relations.get(node.id);
    return found && Relation.create(dialect, found);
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

/** The flags that make this dbt command defer. Throws when the state is unusable, before dbt is started. */
export function deferArguments(session: ProjectSession, command: string | undefined): string[] {
  const choice = deferChoice(session);
  if (!choice || !DEFERRING_COMMANDS.has(command ?? '')) return [];
  // A wrapper's dbt may see other folders than ours, and the Cloud CLI needs no state.
  if (session.dbt.kind !== 'python' && !session.settings.deferState) return [];
  stateOf(session, choice);
  // Since 1.6 this flag wins over `--state`, and leaves the user's own `--state` to selectors.
  const stateFlag = session.project.configuration.isAtLeast('1.6') ? '--defer-state' : '--state';
  const folder = choice.folder ?? '';
  const shortest = folder.startsWith(session.root + path.sep) ? path.relative(session.root, folder) : folder;
  return ['--defer', `${stateFlag}=${shortest}`, ...(choice.favorsState ? ['--favor-state'] : [])];
}

/** Undefined when this SQL reads nothing from the state. */
export function deferralIn(session: ProjectSession, { deferred = [] }: Compiled): Deferral | undefined {
  const choice = deferred.length > 0 && deferChoice(session);
  if (!choice) return undefined;
  const { generatedAt } = stateOf(session, choice);
  return { parents: deferred.map(({ name }) => name), favorsState: choice.favorsState, generatedAt };
}

/** Throws a message for the user when deferring to this file would fail, or change nothing. */
export function checkManifest(session: ProjectSession, file: string): void {
  if (path.basename(file) !== MANIFEST_FILE)
    throw stateError(`dbt reads only a file named ${MANIFEST_FILE}.`);
  const { relations } = stateOf(session, { folder: path.dirname(file), favorsState: false });
  if (session.project.nodes().some(({ id }) => relations.has(id))) return;
  throw stateError(`${file} has none of the models of ${session.project.name()}.`);
}

function stateOf({ project, root }: ProjectSession, { folder }: DeferChoice): State {
  if (folder === undefined)
    throw stateError('--defer is on, but nothing names a state. Set headwater.deferState, or add --state.');
  const targetPath =
    project.env().DBT_TARGET_PATH ?? textAt(project.configuration.root.values, 'target-path');
  if (project.files.real(folder) === project.files.real(path.resolve(root, targetPath ?? 'target')))
    throw stateError(`dbt overwrites the manifest in ${folder} on every run. Copy it to another folder.`);
  return readState(folder);
}

const DEFERRING_COMMANDS = new Set(['build', 'run', 'test', 'snapshot', 'compile']);
