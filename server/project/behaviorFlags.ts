/** The behaviour flags of dbt_project.yml that dbt 1.12 added or switched on. */

const named = (version: string, names: string): [string, string][] =>
  names.split(/\s+/).map((name) => [name, version]);

/** The first version that has each flag. An earlier dbt ignores it. */
export const FLAG_ADDED_IN: ReadonlyMap<string, string> = new Map([
  ...named(
    '1.12',
    `allow_jinja_file_extensions enable_grouped_warn_error_parser_logs latest_version_pointer_enabled_by_default
    require_corrected_analysis_fqns require_source_and_semantic_model_names_without_spaces
    require_sql_header_in_test_configs require_valid_schema_from_generate_schema_name support_custom_ref_kwargs
    use_catalogs_v2`,
  ),
  ...named('1.12.7', 'builtin_macros_prefer_overrides'),
]);

/** The first version in which each flag is on by default. */
export const FLAG_ON_SINCE: ReadonlyMap<string, string> = new Map(
  named(
    '1.12',
    `require_all_warnings_handled_by_warn_error require_batched_execution_for_custom_microbatch_strategy
    require_nested_cumulative_type_params require_yaml_configuration_for_mf_time_spines
    skip_nodes_if_on_run_start_fails state_modified_compare_more_unrendered_values validate_macro_args`,
  ),
);
