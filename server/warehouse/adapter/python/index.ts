import calls from './calls.py';
import cells from './cells.py';
import driver from './driver.py';
import driverBigQuery from './driver_bigquery.py';
import driverDuckDb from './driver_duckdb.py';
import driverPostgres from './driver_postgres.py';
import driverTrino from './driver_trino.py';
import duckDbFiles from './duckdb_files.py';
import installation from './installation.py';
import main from './main.py';

/** In import order. They travel as text, so the bundle needs no files beside it. */
export const MODULES = Object.entries({
  cells,
  driver,
  driver_bigquery: driverBigQuery,
  duckdb_files: duckDbFiles,
  driver_duckdb: driverDuckDb,
  driver_postgres: driverPostgres,
  driver_trino: driverTrino,
  installation,
  calls,
  main,
});
