/** What an adapter is told of the project and of its nodes. */
import { join } from 'node:path';
import type { AdapterRecord, RelationPath } from '../adapters';
import { memoize } from '../base/memo';
import { dictAt, type Json, listAt, toJson } from '../base/values';
import type { Configuration } from './configuration';
import { ProblemError } from './problems';
import type { Node } from './types';
import { readYamlFile } from './yaml';

export interface AdapterSettings {
  project: Record<'quoting' | 'flags' | 'vars', Json>;
  catalogs: Json[];
}

export const adapterSettings = memoize((configuration: Configuration): AdapterSettings => {
  const section = (key: string): Json => toJson(dictAt(configuration.root.values, key));
  const project = { quoting: section('quoting'), flags: section('flags'), vars: section('vars') };
  return { project, catalogs: catalogsOf(configuration) };
});

export function pathOf({ relationPath }: AdapterRecord, node: Node): RelationPath {
  const path = { database: node.database, schema: node.schema, identifier: node.alias };
  return relationPath?.(path, node.sourceName) ?? path;
}

/** While the file is broken, the adapter refuses each model that names a catalog. */
function catalogsOf({ files, root }: Configuration): Json[] {
  try {
    return listAt(readYamlFile(files, files.real(join(root.root, 'catalogs.yml'))), 'catalogs').map(toJson);
  } catch (error) {
    if (error instanceof ProblemError) return [];
    throw error;
  }
}
