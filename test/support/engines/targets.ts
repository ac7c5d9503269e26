/** Keeps dbt and the drivers from reporting use, and from looking for a cloud's metadata service. */
export const NO_NETWORK = {
  DO_NOT_TRACK: '1',
  AWS_EC2_METADATA_DISABLED: 'true',
  NO_GCE_CHECK: 'true',
  SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true',
};

const LOOPBACK = { host: '127.0.0.1', port: 1 };
const PASSWORD = 'stand-in-s3cret';

/** A target for each adapter of the `warehouses` dbt, with dummy credentials, on a port where nothing listens. */
export const OFFLINE_TARGETS = {
  snowflake: {
    ...LOOPBACK,
    protocol: 'http',
    account: 'stand_in',
    user: 'me',
    password: PASSWORD,
    database: 'sea',
    schema: 'dev',
    warehouse: 'small',
    connect_retries: 0,
  },
  redshift: {
    ...LOOPBACK,
    user: 'postgres',
    password: PASSWORD,
    dbname: 'postgres',
    schema: 'dev',
    sslmode: 'disable',
    retries: 0,
  },
  databricks: {
    host: '127.0.0.1:1',
    http_path: '/sql/1.0/warehouses/small',
    token: PASSWORD,
    catalog: 'sea',
    schema: 'dev',
    connect_retries: 0,
  },
  spark: { ...LOOPBACK, method: 'thrift', user: 'me', schema: 'dev' },
  athena: {
    endpoint_url: 'http://127.0.0.1:1',
    region_name: 'us-east-1',
    s3_staging_dir: 's3://staging/results',
    aws_access_key_id: 'stand-in',
    aws_secret_access_key: PASSWORD,
    database: 'awsdatacatalog',
    schema: 'dev',
    num_retries: 0,
    num_boto3_retries: 1,
    poll_interval: 0.05,
  },
  clickhouse: { ...LOOPBACK, driver: 'http', user: 'default', password: PASSWORD, schema: 'dev', retries: 0 },
  bigquery: {
    method: 'oauth-secrets',
    token: PASSWORD,
    project: 'sea',
    dataset: 'dev',
    api_endpoint: 'http://127.0.0.1:1',
    job_retries: 0,
  },
  sqlserver: {
    ...LOOPBACK,
    driver: 'ODBC Driver 18 for SQL Server',
    user: 'me',
    password: PASSWORD,
    database: 'sea',
    schema: 'dev',
    retries: 0,
  },
};

export type AdapterType = keyof typeof OFFLINE_TARGETS;

/** An engine, or a stand-in for one, on loopback. */
export interface Engine {
  /** An output of profiles.yml that reaches it. */
  target: Record<string, unknown>;
  /** What dbt and Headwater need in their environment to reach it. */
  env: Record<string, string>;
  stop(): Promise<unknown>;
}

export function targetOf(type: AdapterType, changes: Record<string, unknown> = {}): Record<string, unknown> {
  return { type, ...OFFLINE_TARGETS[type], ...changes };
}
