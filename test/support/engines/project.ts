import { temporaryFolder } from '../../../scripts/toolchain/temporary';
import type { Engine } from './targets';

/** A project named `sea` that holds these files, and whose only target is the engine. */
export function projectOn({ target }: Pick<Engine, 'target'>, files: Record<string, string> = {}): string {
  return temporaryFolder({
    'dbt_project.yml': 'name: sea\nprofile: sea\n',
    'profiles.yml': JSON.stringify({ sea: { target: 'dev', outputs: { dev: target } } }),
    ...files,
  });
}

/** The schema that a target builds in. */
export function schemaOf({ target }: Pick<Engine, 'target'>): string {
  return String(target.schema ?? target.dataset);
}
