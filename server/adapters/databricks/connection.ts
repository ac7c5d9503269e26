import type { AdapterRecord } from '../record';
import { SPARK_CONNECTION } from '../spark/connection';

export const CONNECTION: Partial<AdapterRecord> = {
  ...SPARK_CONNECTION,
  costOfQueries: () => 'compute',
  signIn: ({ token, auth_type: type, client_secret: secret, azure_client_secret: azureSecret }) =>
    type === 'oauth' && !token && !secret && !azureSecret ? 'once' : undefined,
  // These reach dbt as pandas and NumPy make them.
  unknowableTypes: /^(?:array|map|struct|float)\b/,
};
