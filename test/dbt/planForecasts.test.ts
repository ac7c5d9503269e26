import { join } from 'node:path';
import { temporaryFolder } from '../support';
import { testForecasts } from '../support/forecasts';

testForecasts('duckdb', `path: ${JSON.stringify(join(temporaryFolder(), 'shop.duckdb'))}`, 'dev');
