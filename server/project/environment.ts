/** The environment that dbt sees: the real one, `.env` files, and the two names of each of dbt's own variables. */
import { join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { ancestors } from '../base/files';
import type { Configuration } from './configuration';
import { parsePythonDotenv } from './pythonDotenv';
import type { ProjectOptions } from './types';

type Variables = Record<string, string>;

export interface Environment {
  /** What dbt's processes get. Each of dbt's own settings can be read under its `DBT_*` name. */
  variables: Variables;
  /** What `env_var` reads. */
  ofTemplates: Variables;
  /** Where to tell the user to set a variable. */
  file: string;
  /** Every file that is read, or would be if it were there. */
  files: string[];
}

export function readEnvironment(configuration: Configuration, root: string): Environment {
  const { files, options } = configuration;
  const real = spelt(options.env);
  const isLoadedByDbt = configuration.isAtLeast('1.12') && !/^(1|t|true|y|yes)$/i.test(real[DISABLED] ?? '');
  const searched = isLoadedByDbt ? searchUpwards(configuration, root) : [];
  const nearest = searched.find((file) => files.exists(file));
  const chosen = files.real(resolve(root, options.envFile || '.env'));
  // We load the chosen file before dbt starts, so it wins over the one that dbt finds.
  const given = chosen === nearest ? real : { ...spelt(parseDotenv(files.read(chosen) ?? '')), ...real };
  const all = { ...spelt(parsePythonDotenv((nearest && files.read(nearest)) ?? '', given)), ...given };
  return {
    variables: configuration.mayHave('1.11.8') ? withEngineSettings(all) : all,
    ofTemplates: configuration.isAtLeast('1.10.5') ? withBothNames(all) : all,
    file: options.envFile ? chosen : (nearest ?? chosen),
    files: [...new Set([chosen, ...searched])],
  };
}

/** Sets some of dbt's variables by their `DBT_*` names, and by the `DBT_ENGINE_*` names that would beat those. */
export function overrideSettings(env: Readonly<Variables>, settings: Readonly<Variables>): Variables {
  const rivals = Object.entries(settings).flatMap(([name, value]) =>
    engineName(name) in env ? [[engineName(name), value]] : [],
  );
  return { ...env, ...settings, ...Object.fromEntries(rivals) };
}

const DISABLED = 'PYTHON_DOTENV_DISABLED';

/** The variables that dbt also knows as `DBT_ENGINE_*`. */
const SETTINGS = `ARTIFACT_STATE_PATH CACHE_SELECTED_ONLY CLEAN_PROJECT_FILES_ONLY DEBUG DEFER DEFER_STATE
  DEFER_TO_STATE DOWNLOAD_DIR EMPTY EVENT_TIME_END EVENT_TIME_START EXCLUDE_RESOURCE_TYPES EXPORT_SAVED_QUERIES
  FAIL_FAST FAVOR_STATE FAVOR_STATE_MODE FULL_REFRESH HOST INCLUDE_SAVED_QUERY INDIRECT_SELECTION INTROSPECT
  INVOCATION_ENV LOG_CACHE_EVENTS LOG_FILE_MAX_BYTES LOG_FORMAT LOG_FORMAT_FILE LOG_LEVEL LOG_LEVEL_FILE LOG_PATH
  MACRO_DEBUGGING NO_PRINT PACKAGE_HUB_URL PARTIAL_PARSE PARTIAL_PARSE_FILE_DIFF PARTIAL_PARSE_FILE_PATH
  POPULATE_CACHE PRINT PRINTER_WIDTH PROFILE PROFILES_DIR PROJECT_DIR QUIET RESOURCE_TYPES SAMPLE
  SEND_ANONYMOUS_USAGE_STATS SHOW_RESOURCE_REPORT SINGLE_THREADED STATE STATIC_PARSER STORE_FAILURES TARGET
  TARGET_PATH UPLOAD_TO_ARTIFACTS_INGEST_API USE_COLORS USE_COLORS_FILE USE_EXPERIMENTAL_PARSER
  USE_FAST_TEST_EDGES VERSION_CHECK WARN_ERROR WARN_ERROR_OPTIONS WRITE_JSON`
  .split(/\s+/)
  .map((name) => `DBT_${name}`);

function engineName(name: string): string {
  return name.replace(/^DBT_/, 'DBT_ENGINE_');
}

/** dbt's command line takes the `DBT_ENGINE_*` name first, unless its value is empty. */
function withEngineSettings(env: Variables): Variables {
  const settings = SETTINGS.map((name) => [name, env[engineName(name)]]).filter(([, value]) => value);
  return { ...env, ...Object.fromEntries(settings) };
}

/** A template finds a setting under either name, whichever was set. */
function withBothNames(env: Variables): Variables {
  const both = SETTINGS.flatMap((name) => {
    const value = env[engineName(name)] ?? env[name];
    return value === undefined ? [] : [name, engineName(name)].map((each) => [each, value]);
  });
  return { ...env, ...Object.fromEntries(both) };
}

/** The `.env` of each folder from the project's upwards, as far as the first that exists. */
function searchUpwards({ files }: Configuration, root: string): string[] {
  const candidates = ancestors(root).map((folder) => files.real(join(folder, '.env')));
  const found = candidates.findIndex((file) => files.exists(file));
  return found < 0 ? candidates : candidates.slice(0, found + 1);
}

/** Windows ignores the case of a variable's name, and Python there writes each in capitals. */
function spelt(env: ProjectOptions['env']): Variables {
  const spell = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[spell(name), value]])),
  );
}
