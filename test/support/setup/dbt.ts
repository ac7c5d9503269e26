import { install } from '../../../scripts/toolchain/install';
import { provideWarmDbt } from '../warm';

export async function setup(): Promise<() => Promise<void>> {
  await Promise.all([install('dbt'), install('dbt14'), install('dbt112')]);
  return provideWarmDbt();
}
