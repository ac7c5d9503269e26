import { Attributes } from '../../base/objects';
import { getAttr, methodTable, str, type Value } from '../../jinja';
import type { AdapterHost } from '../methods';

/** dbt-athena works through the APIs of Glue and S3. A plan must know what these do to its tables. */
export const METHODS = methodTable<AdapterHost>({
  'get_glue_table_type(relation)': (host, [relation = null]) => tableType(host, relation),
  'clean_up_table(relation)': (host, [relation = null]) => {
    const type = tableType(host, relation);
    const hasFiles = type !== null && getAttr(type, 'value') !== 'view';
    return (hasFiles && host.database?.callApi('clean_up_table', [relation])) || null;
  },
  'delete_from_glue_catalog(relation)': ({ database }, [relation = null]) =>
    database?.callApi('drop_relation', [relation]) ?? null,
  'expire_glue_table_versions(relation, to_keep, delete_s3)': ({ database }, args) => {
    database?.callApi('expire_glue_table_versions', args as Value[]);
    return [];
  },
  'upload_seed_to_s3(relation, table, s3_data_dir?, s3_data_naming?, external_location?, seed_s3_upload_args?)':
    (host, [relation = null, , folder = null, naming = null, external = null]) => {
      const location = host.callOwn('generate_s3_location', [relation, folder, naming, null, external]);
      host.database?.callApi('upload_seed_to_s3', [location]);
      return location;
    },
  'run_query_with_partitions_limit_catching(sql)': ({ database }, [sql = null]) => {
    database?.execute(str(sql), false);
    // Only the run knows these counts. dbt does no more than select them, to report them.
    return '{"rowcount":0,"data_scanned_in_bytes":0}';
  },
  'run_operation_with_potential_multiple_runs(query, op)': ({ database }, [sql = null]) => {
    database?.execute(str(sql), false);
    return null;
  },
});

function tableType({ database }: AdapterHost, relation: Value): Value {
  const creation = database?.creationOf(relation);
  if (creation === undefined) return database?.callPython('get_glue_table_type', [relation]) ?? null;
  if (creation === null) return null;
  const isIceberg = /'?table_type'?\s*=\s*'iceberg'/i.test(creation);
  const value = /^create\s+(or\s+replace\s+)?view/i.test(creation)
    ? 'view'
    : isIceberg
      ? 'iceberg_table'
      : 'table';
  return new Attributes('TableType', { value });
}
