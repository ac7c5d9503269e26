import path from 'node:path';
import { deferChoice, stateOf } from '../analysis/defer';
import type { RunHost } from './host';

const DEFERRING_COMMANDS = new Set(['build', 'run', 'test', 'snapshot', 'compile']);

/** The flags that make this dbt command defer. Throws when the state is unusable, before dbt is started. */
export function deferArguments({ analysis, dbt }: RunHost, command: string | undefined): string[] {
  const choice = deferChoice(analysis);
  if (!choice || !DEFERRING_COMMANDS.has(command ?? '')) return [];
  // A wrapper's dbt may see other folders than ours, and the Cloud CLI needs no state.
  if (dbt.kind !== 'python' && !analysis.deferSettings().deferState) return [];
  stateOf(analysis, choice);
  // Since 1.6 this flag wins over `--state`, and leaves the user's own `--state` to selectors.
  const stateFlag = analysis.project.configuration.isAtLeast('1.6') ? '--defer-state' : '--state';
  const { root } = analysis.project;
  const folder = choice.folder ?? '';
  const shortest = folder.startsWith(root + path.sep) ? path.relative(root, folder) : folder;
  return ['--defer', `${stateFlag}=${shortest}`, ...(choice.favorsState ? ['--favor-state'] : [])];
}
