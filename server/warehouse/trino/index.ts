import type { Backend, NativeDriver } from '../backend';
import type { WarehouseOptions } from '../types';
import { estimateInput, killQueries } from './system';

/** Sign-ins that trino-client cannot do. Any other method is ours, as an unknown one means `none`. */
const METHODS_OF_ADAPTER: unknown[] = ['oauth', 'oauth_console', 'kerberos', 'gssapi'];

export function nativeDriverFor(options: WarehouseOptions): NativeDriver | undefined {
  const { adapterType, credentials } = options.profile;
  if (adapterType !== 'trino') return undefined;
  const open = async (): Promise<Backend> => new (await import('./backend')).TrinoBackend(options);
  return { estimateInput, killQueries, ...(!METHODS_OF_ADAPTER.includes(credentials.method) && { open }) };
}
