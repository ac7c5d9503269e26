/** What dbt's Python objects have and ours lack. Calling these undefined could be silently wrong. */
import { refuseMember } from '../jinja';

/** @param owner The name of a Python class. */
export function refuseUnwritten(owner: string, name: string): undefined {
  return refuseMember(owner, MEMBERS.get(owner) ?? [], name);
}

/** The adapter's Python answers for these, where it can be asked. */
export function isUnwritten(owner: 'adapter' | 'Relation', name: string): boolean {
  return MEMBERS.get(owner)?.includes(name) ?? false;
}

const names = (text: string): string[] => text.split(/\s+/);

/** Every dataclass of dbt's inherits these. */
const SERIALIZATION = `ADDITIONAL_PROPERTIES Config from_dict from_msgpack json_schema to_dict to_dict_msgpack
  to_msgpack validate`;
const RELATION_PART = `${SERIALIZATION} incorporate items keys replace replace_dict values`;
const DATA_TYPE = 'cast csvify jsonify null_values test';
const TABLE = `bar_chart bins column_chart compute denormalize from_csv from_json homogenize line_chart
  normalize pivot scatterplot`;

const MEMBERS = new Map(
  Object.entries({
    adapter: `convert_datetimes_to_strs convert_type describe_relation external_csv_null_string
      external_csv_read_defaults external_csv_read_names external_read_location external_write_options
      get_binding_char get_bq_table get_catalog_integration get_columns_in_table get_partitions_metadata
      get_seed_file_path location_exists nest_column_data_types run_sql_for_tests store_relation upload_file
      valid_incremental_strategies`,
    Relation: `${SERIALIZATION} create_ephemeral_from create_from create_from_source get_function_config
      get_function_macro_name get_materialized_view_config_change_collection items keys values
      materialized_view_config_changeset materialized_view_from_relation_config render_event_time_filtered
      renameable_relations replaceable_relations`,
    InformationSchema: 'from_relation get_include_policy get_path get_quote_policy',
    Path: RELATION_PART,
    Policy: RELATION_PART,
    Column: 'column_to_bq_schema create_from_field get_struct_select_expression wrap_subfields',
    AdapterResponse: `${SERIALIZATION} query`,
    Resolver: `Relation create_relation current_project db_wrapper manifest model resolve
      resolve_event_time_filter resolve_limit validate validate_args`,
    Var: 'get_missing_var get_rendered_var node_name packages_for_node',
    MetricReference: `base_metric_dependency derived_metric_dependency derived_metric_dependency_depth
      full_metric_dependency manifest parent_metrics parent_metrics_names reverse_dag_parsing`,
    Node: `${SERIALIZATION} all_constraints build_contract_checksum clear_event_status compiled compiled_code
      depends_on_macros depends_on_nodes direct_parents empty extra_ctes extra_ctes_injected file_id from_args from_resource
      get_materialization get_target_write_path has_this infer_primary_key is_ephemeral is_ephemeral_model
      is_external_node is_past_deprecation_date is_refable is_relational materialization_enforces_constraints
      node_info previous_batch_results quoting_dict resource_class same_body same_config same_contents
      same_contract same_contract_removed same_database_representation same_fqn same_persisted_description
      same_ref_representation search_name set_cte should_store_failures to_resource update_event_status
      write_node`,
    Table: `${TABLE} from_fixed from_object print_bars print_html`,
    TableSet: `${TABLE} find having to_csv to_json`,
    Text: `${DATA_TYPE} cast_nulls`,
    Integer: DATA_TYPE,
    Number: `${DATA_TYPE} currency_symbols decimal_symbol group_symbol locale`,
    Boolean: `${DATA_TYPE} false_values true_values`,
    Date: `${DATA_TYPE} date_format locale`,
    DateTime: `${DATA_TYPE} datetime_format locale timezone`,
  }).map(([owner, members]) => [owner, names(members)]),
);
