/** What dbt's Python objects have and ours lack. Calling these undefined could be silently wrong. */
import { Builtin, unsupported } from '../../../jinja';

export function refuseUnwritten(owner: keyof typeof MEMBERS, name: string): undefined {
  if (MEMBERS[owner].includes(name)) throw unsupported(`${owner}.${name}`);
  return undefined;
}

/** A method of `adapter` may be looked up, as in `adapter.x is defined`, but not called. */
export function unwrittenMethod(name: string): Builtin | undefined {
  if (!ADAPTER_METHODS.includes(name)) return undefined;
  return new Builtin(name, () => {
    throw unsupported(`adapter.${name}`);
  });
}

const names = (text: string): string[] => text.split(/\s+/);

const MEMBERS = {
  Relation: names(`create_ephemeral_from create_from create_from_source from_dict get_function_config
    get_function_macro_name get_materialized_view_config_change_collection items keys values
    materialized_view_config_changeset materialized_view_from_relation_config render_event_time_filtered
    renameable_relations replaceable_relations`),
  Column: names('column_to_bq_schema create_from_field get_struct_select_expression wrap_subfields'),
};

const ADAPTER_METHODS =
  names(`alter_table_add_columns alter_table_add_remove_columns convert_datetimes_to_strs
  convert_type copy_table describe_relation external_csv_null_string external_csv_read_defaults
  external_csv_read_names external_read_location external_write_options get_binding_char get_bq_table
  get_catalog_integration get_columns_in_table get_partitions_metadata get_seed_file_path grant_access_to
  load_dataframe nest_column_data_types run_sql_for_tests store_relation update_columns
  update_table_description upload_file valid_incremental_strategies`);
