import path from 'node:path';
import { type Project, textAt } from '../project';

/** The folder where dbt writes its manifest and the SQL that it compiles and runs. */
export function targetFolder(project: Project): string {
  const named = project.env().DBT_TARGET_PATH ?? textAt(project.configuration.root.values, 'target-path');
  return path.resolve(project.root, named ?? 'target');
}
