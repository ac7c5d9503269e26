import { Dict, PyObject, str, Tuple, unsupported, type Value } from '../jinja';

export interface FlagInputs {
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
    if (name !== key.toUpperCase() || !(key in UNSET || key in SHOWN || PER_RUN.includes(key)))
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
    which,
    vars,
    profiles_dir: profilesDir,
    project_dir: projectDir,
    log_path: `${projectDir}/logs`,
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

/** In `invocation_args_dict` but not in `flags`. */
const HIDDEN: Record<string, Value> = {
  populate_cache: true,
  defer: false,
  favor_state: false,
  print: true,
  log_level: 'info',
};
