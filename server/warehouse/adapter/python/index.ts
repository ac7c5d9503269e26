import calls from './calls.py';
import cells from './cells.py';
import driver from './driver.py';
import driverAthena from './driver_athena.py';
import driverBigQuery from './driver_bigquery.py';
import driverClickHouse from './driver_clickhouse.py';
import driverDatabricks from './driver_databricks.py';
import driverDuckDb from './driver_duckdb.py';
import driverPostgres from './driver_postgres.py';
import driverRedshift from './driver_redshift.py';
import driverSnowflake from './driver_snowflake.py';
import driverSpark from './driver_spark.py';
import driverTrino from './driver_trino.py';
import duckDbFiles from './duckdb_files.py';
import installation from './installation.py';
import main from './main.py';
import sandbox from './sandbox.py';
import signIn from './sign_in.py';
import values from './values.py';

/** In import order. They travel as text, so the bundle needs no files beside it. */
export const MODULES = Object.entries({
  cells,
  driver,
  driver_bigquery: driverBigQuery,
  duckdb_files: duckDbFiles,
  driver_duckdb: driverDuckDb,
  driver_postgres: driverPostgres,
  driver_trino: driverTrino,
  driver_athena: driverAthena,
  driver_clickhouse: driverClickHouse,
  driver_databricks: driverDatabricks,
  driver_redshift: driverRedshift,
  driver_snowflake: driverSnowflake,
  driver_spark: driverSpark,
  sign_in: signIn,
  installation,
  values,
  calls,
  main,
});

export const SANDBOX_MODULES = Object.entries({ cells, driver, installation, values, sandbox });

/**
 * Runs the `serve` of the last module that it is sent. It drops the project's folder from the import path first: a
 * `json.py` or `dbt/` there is not ours.
 */
export const BOOTSTRAP = `
import sys
sys.path[:] = filter(None, sys.path)
import json, os, types
requests = os.fdopen(os.dup(0), "rb")
sys.modules["headwater"] = types.ModuleType("headwater")
for name, source in json.loads(requests.readline()):
    module = sys.modules["headwater." + name] = types.ModuleType("headwater." + name)
    module.__package__ = "headwater"
    exec(compile(source, name + ".py", "exec"), module.__dict__)
module.serve(requests)
`;
