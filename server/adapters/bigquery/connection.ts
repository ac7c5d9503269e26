import type { AdapterRecord } from '../record';

export const CONNECTION: Partial<AdapterRecord> = {
  costOfQueries: () => 'bytes',
  // With no default credentials, dbt-bigquery starts gcloud's sign-in.
  signIn: ({ method }) => (method === 'oauth' ? 'once' : undefined),
};
