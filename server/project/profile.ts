import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { adapterOf } from '../adapters';
import { Dict, str, type Scope, type Value } from '../jinja';
import { renderYamlScalar } from './baseContext';
import type { Files } from '../base/files';
import { below } from './locate';
import { errorAt, ProblemError, problemFrom } from './problems';
import type { Json, Place, Profile, YamlPlace } from './types';
import { asDict, dictAt, mapScalars, toJson } from '../base/values';
import { readYamlFile } from './yaml';

export const PROFILES_FILE = 'profiles.yml';

/** dbt looks in its working directory, which for every run of ours is the project's root. */
export function findProfilesDir(files: Files, root: string, chosen: string | undefined): string {
  if (chosen) return files.real(resolve(root, chosen.replace(/^~(?=$|[\\/])/, homedir())));
  return files.exists(files.real(join(root, PROFILES_FILE))) ? root : files.real(join(homedir(), '.dbt'));
}

export interface ProfileRequest {
  file: string;
  name: string;
  /** Where the project names its profile. */
  namedAt: Place;
  target: string | undefined;
  scope: Scope;
}

/** Known even when the chosen target is broken, so that the user can switch away from it. */
export function listTargets(files: Files, request: ProfileRequest): string[] {
  return dictAt(dictAt(readYamlFile(files, request.file), request.name), 'outputs')
    .keys()
    .map(str);
}

/** Throws a `ProblemError`. Only the chosen target is rendered. */
export function loadProfile(files: Files, request: ProfileRequest): Profile {
  const { file, name, namedAt, scope } = request;
  if (!files.exists(file)) {
    fail(namedAt, 'missing-profile', `There is no ${file}. Create it, or set the profiles folder.`);
  }
  const profile = readYamlFile(files, file, { trims: false }).get(name);
  if (!(profile instanceof Dict)) fail(namedAt, 'missing-profile', `${file} has no profile named '${name}'.`);

  const place: YamlPlace = { file, path: [name] };
  const targetName =
    request.target || str(render(profile.get('target') ?? 'default', scope, below(place, 'target')));
  const targetNames = listTargets(files, request);
  const output = dictAt(profile, 'outputs').get(targetName);
  if (!(output instanceof Dict)) {
    const message = `The profile '${name}' has no target '${targetName}'. It has: ${targetNames.join(', ') || 'none'}.`;
    fail(below(place, 'outputs'), 'unknown-target', message);
  }

  const outputPlace = below(place, 'outputs', targetName);
  const { type, ...written } = toJson(asDict(render(output, scope, outputPlace))) as Record<string, Json>;
  if (typeof type !== 'string')
    fail(outputPlace, 'invalid-profile', `The target '${targetName}' has no 'type'.`);
  return {
    file,
    name,
    targetName,
    targetNames,
    adapterType: type,
    credentials: credentialsOf(type, written, outputPlace),
  };
}

/** Stands in while the real profile is broken, so that lineage and navigation keep working. */
export function placeholderProfile(file: string): Profile {
  const credentials = { database: 'database', schema: 'schema' };
  return { file, name: '', targetName: '', targetNames: [], adapterType: 'default', credentials };
}

function credentialsOf(type: string, written: Record<string, Json>, place: YamlPlace): Record<string, Json> {
  const adapter = adapterOf(type);
  const credentials: Record<string, Json> = { type };
  for (const [key, value] of Object.entries(written)) credentials[adapter.aliases[key] ?? key] = value;
  adapter.completeCredentials?.(credentials);
  const missing = adapter.requiredKeys.find((key) => (credentials[key] ?? null) === null);
  if (missing) fail(place, 'invalid-profile', `The target '${place.path.at(-1)}' has no '${missing}'.`);
  for (const key of ['port', 'threads']) {
    const value = credentials[key];
    if (typeof value !== 'string') continue;
    // Some other adapters take a port as text.
    if (key === 'port' && !adapter.requiredKeys.includes(key)) continue;
    const advice = /^\s*\d+\s*$/.test(value)
      ? " Remove its quotes, or end its Jinja with '| as_number'."
      : '';
    fail(below(place, key), 'invalid-profile', `dbt needs '${key}' to be a number, not text.${advice}`);
  }
  return credentials;
}

function render(value: Value, scope: Scope, place: YamlPlace): Value {
  return mapScalars(value, (scalar, path) => {
    try {
      return renderYamlScalar(scalar, scope);
    } catch (error) {
      const problem = problemFrom(error, below(place, ...path));
      // A password may look like broken Jinja; dbt then takes it as written.
      if (path.includes('password') && problem.code !== 'missing-env-var') return scalar;
      throw new ProblemError(problem);
    }
  });
}

function fail(place: Place, code: string, message: string): never {
  throw new ProblemError(errorAt(place, code, message));
}
