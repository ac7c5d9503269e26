import { expect, test } from 'vitest';
import { configKeys } from '../../server/ide/adapter/configKeys';
import { OFFLINE } from '../conformance/memberCases';
import { expectSameMembers } from '../conformance/members';
import { type AdapterType, projectOn, targetOf } from '../support/engines';

/** For each adapter, a key that its config class declares. */
const CONFIG_KEYS: Record<AdapterType, string> = {
  snowflake: 'snowflake_warehouse',
  bigquery: 'require_partition_filter',
  redshift: 'sort_type',
  databricks: 'liquid_clustered_by',
  spark: 'clustered_by',
  athena: 'partitions_limit',
  clickhouse: 'sharding_key',
  sqlserver: 'auto_provision_aad_principals',
};

test.each(Object.entries(CONFIG_KEYS))(
  'on %s, every member of the context is as in dbt, or refused',
  async (type, key) => {
    const root = projectOn(
      { target: targetOf(type as AdapterType) },
      { 'models/members.sql': 'select 1 as id' },
    );
    const { project } = await expectSameMembers(root, 'members', 'warehouses', OFFLINE);
    expect(configKeys(project, 'model')).toContainEqual(
      expect.objectContaining({ name: key, addedBy: type }),
    );
  },
);
