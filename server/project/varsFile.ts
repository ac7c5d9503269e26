import { join } from 'node:path';
import { Dict } from '../jinja';
import { dictAt } from '../base/values';
import type { Configuration } from './configuration';
import { PROJECT_FILE } from './discovery';
import { errorAt, ProblemError } from './problems';
import { readYamlFile } from './yaml';

export const VARS_FILE = 'vars.yml';

export interface VarsFile {
  file: string;
  /** Empty when the file is missing, and then the vars are those of dbt_project.yml. */
  vars: Dict;
}

/**
 * From dbt 1.12 the root project may keep its vars in a file of their own. A package's is not read.
 * Throws a `ProblemError`.
 *
 * @param project dbt_project.yml as written.
 */
export function readVarsFile(configuration: Configuration, root: string, project: Dict): VarsFile {
  const { files } = configuration;
  const file = files.real(join(root, VARS_FILE));
  const hasOwn = dictAt(project, 'vars').size > 0;
  // With no dbt to tell the version, vars in dbt_project.yml suggest one that ignores the file.
  const isRead = hasOwn ? configuration.isAtLeast('1.12') : configuration.mayHave('1.12');
  const vars = isRead ? readYamlFile(files, file).get('vars') : undefined;
  if (vars === undefined) return { file, vars: new Dict() };
  const fail = (message: string): never => {
    throw new ProblemError(errorAt({ file, path: ['vars'] }, 'invalid-project', message));
  };
  if (!(vars instanceof Dict)) return fail(`'vars' in ${VARS_FILE} must be a mapping.`);
  if (hasOwn && vars.size > 0)
    fail(`dbt refuses vars in both ${VARS_FILE} and ${PROJECT_FILE}. Keep them in one.`);
  return { file, vars };
}
