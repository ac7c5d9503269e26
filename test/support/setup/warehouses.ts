import { install } from '../../../scripts/toolchain/install';
import { provideWarmDbt } from '../warm';

/** Spark runs on the Java that comes with Trino. */
export async function setup(): Promise<() => Promise<void>> {
  await Promise.all([install('warehouses'), install('bqemulator'), install('trino')]);
  return provideWarmDbt('warehouses');
}
