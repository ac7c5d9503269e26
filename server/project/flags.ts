import { join } from 'node:path';
import { CORE_KEYS } from '../adapters';
import { Dict, PyObject, str, Tuple, unsupported, type Value } from '../jinja';
import { FLAG_ADDED_IN, FLAG_ON_SINCE } from './behaviorFlags';
import { isVersionAtLeast } from './versions';

export interface FlagInputs {
  dbtVersion: string;
  /** dbt's subcommand. */
  which: string;
  fullRefresh: boolean;
  /** The values of `--select`. */
  select?: readonly string[];
  profilesDir: string;
  projectDir: string;
  target: string | undefined;
  vars: Dict;
  /** The `flags` of dbt_project.yml. */
  projectFlags: Dict;
}

/** Jinja's `flags`. */
export class Flags extends PyObject {
  readonly typeName = 'Namespace';
  private values: Dict | undefined;

  constructor(private readonly inputs: FlagInputs) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    const key = name.toLowerCase();
    if (name === 'WARN_ERROR_OPTIONS') throw unsupported('flags.WARN_ERROR_OPTIONS');
    const isAdded = SHOWN_SINCE_1_12.includes(key) && isVersionAtLeast(this.inputs.dbtVersion, '1.12');
    if (name !== key.toUpperCase() || !(key in UNSET || key in SHOWN || PER_RUN.includes(key) || isAdded))
      return undefined;
    this.values ??= invocationArguments(this.inputs);
    return this.values.get(key) ?? UNSET[key] ?? null;
  }

  override repr(): string {
    throw unsupported('printing all of `flags`');
  }
}

/**
 * Jinja's `invocation_args_dict`. Like dbt's, it leaves out what is unset.
 *
 * @param isRecent Adds the defaults of dbt 1.11, which earlier versions lack or set otherwise.
 */
export function invocationArguments(inputs: FlagInputs, isRecent = false): Dict {
  const { which, profilesDir, projectDir, target, vars, fullRefresh, projectFlags, select = [] } = inputs;
  const values = Dict.of({
    ...SHOWN,
    ...HIDDEN,
    ...(isRecent && RECENT),
    ...(isRecent && which === 'compile' && { inject_ephemeral_ctes: true, output: 'text' }),
    ...laterDefaults(inputs.dbtVersion),
    which,
    vars,
    profiles_dir: profilesDir,
    project_dir: projectDir,
    log_path: join(projectDir, 'logs'),
    invocation_command: `dbt ${which}`,
    select: new Tuple([...select]),
    exclude: new Tuple([]),
    ...(target && { target }),
    ...(fullRefresh && { full_refresh: true }),
  });
  for (const [key, value] of projectFlags.entries()) values.set(str(key), value);
  return values;
}

const PER_RUN = ['which', 'profiles_dir', 'log_path', 'invocation_command'];

const SHOWN_SINCE_1_12 = ['maximum_seed_size_mib', 'hints_enabled', 'require_sql_header_in_test_configs'];

const UNSET: Record<string, Value> = {
  full_refresh: false,
  store_failures: false,
  fail_fast: false,
  debug: false,
  log_cache_events: false,
  use_experimental_parser: false,
  warn_error: null,
  no_print: null,
  target_path: null,
};

const SHOWN: Record<string, Value> = {
  introspect: true,
  write_json: true,
  use_colors: true,
  indirect_selection: 'eager',
  cache_selected_only: false,
  quiet: false,
  printer_width: 80n,
  log_format: 'default',
  partial_parse: true,
  version_check: true,
  static_parser: true,
  empty: false,
  send_anonymous_usage_stats: false,
};

const all = (value: Value, keys: string): Record<string, Value> =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, value]));

const RECENT: Record<string, Value> = {
  ...all(
    true,
    `partial_parse_file_diff require_explicit_package_overrides_for_builtin_materializations use_colors_file
    require_generic_test_arguments_property require_resource_names_without_spaces
    source_freshness_run_project_hooks`,
  ),
  ...all(
    false,
    `macro_debugging require_all_warnings_handled_by_warn_error require_nested_cumulative_type_params
    require_batched_execution_for_custom_microbatch_strategy require_ref_searches_node_package_before_root
    require_unique_project_resource_names require_yaml_configuration_for_mf_time_spines show_all_deprecations
    show_resource_report skip_nodes_if_on_run_start_fails state_modified_compare_more_unrendered_values
    state_modified_compare_vars strict_mode upload_to_artifacts_ingest_api use_fast_test_edges
    validate_macro_args`,
  ),
  ...all('debug', 'log_format_file log_level_file'),
  log_file_max_bytes: 10_485_760n,
  warn_error_options: Dict.of({ error: [], warn: [], silence: [] }),
};

/** The arguments that came after dbt 1.11.7, by the first version that has them. */
const ADDED_ARGUMENTS: Record<string, Record<string, Value>> = {
  '1.11.8': { sqlparse: Dict.of({ MAX_GROUPING_DEPTH: null, MAX_GROUPING_TOKENS: null }) },
  '1.12': {
    hints_enabled: true,
    maximum_seed_size_mib: 1n,
    use_v2_parser: false,
    v2_parser: 'dbt-core-experimental-parser parse',
  },
  '1.12.1': { [CORE_KEYS.tracingFlag]: false },
};

function laterDefaults(dbtVersion: string): Record<string, Value> {
  const has = (version: string): boolean => isVersionAtLeast(dbtVersion, version);
  return Object.fromEntries([
    ...Object.entries(ADDED_ARGUMENTS).flatMap(([since, values]) =>
      has(since) ? Object.entries(values) : [],
    ),
    ...[...FLAG_ADDED_IN].flatMap(([name, since]) => (has(since) ? [[name, false]] : [])),
    ...[...FLAG_ON_SINCE].flatMap(([name, since]) => (has(since) ? [[name, true]] : [])),
  ]);
}

/** In `invocation_args_dict` but not in `flags`. */
const HIDDEN: Record<string, Value> = {
  populate_cache: true,
  defer: false,
  favor_state: false,
  print: true,
  log_level: 'info',
};
