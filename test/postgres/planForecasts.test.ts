import { afterAll } from 'vitest';
import { postgresPort, queryPostgres, uniqueName } from '../support';
import { testForecasts } from '../support/forecasts';

const schema = uniqueName('forecast');

afterAll(() => queryPostgres(`drop schema if exists ${schema} cascade`));

testForecasts(
  'postgres',
  `host: 127.0.0.1, port: ${postgresPort()}, user: postgres, password: '', dbname: postgres`,
  schema,
);
