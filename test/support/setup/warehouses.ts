import { install } from '../../../scripts/toolchain/install';
import { provideEngines } from '../engines/servers';
import { provideWarmDbt } from '../warm';

/** Spark runs on the Java that comes with Trino. */
export async function setup(): Promise<() => Promise<void>> {
  await Promise.all([install('warehouses'), install('bqemulator'), install('trino')]);
  const stops = await Promise.all([provideWarmDbt('warehouses'), provideEngines()]);
  return async () => void (await Promise.all(stops.map((stop) => stop())));
}
