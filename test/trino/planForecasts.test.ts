import { afterAll } from 'vitest';
import { queryTrino, trinoUrl, uniqueName } from '../support';
import { testForecasts } from '../support/forecasts';

const schema = uniqueName('forecast');
const { hostname, port } = new URL(trinoUrl());

afterAll(() => queryTrino(`drop schema if exists "td-presto".${schema} cascade`), 120_000);

testForecasts('trino', `host: ${hostname}, port: ${port}, user: ${schema}, database: td-presto`, schema);
