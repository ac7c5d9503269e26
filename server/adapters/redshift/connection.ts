import type { AdapterRecord } from '../record';

export const CONNECTION: Partial<AdapterRecord> = {
  // A query does not resume a provisioned cluster that is paused.
  costOfQueries: ({ host, is_serverless: isServerless }) =>
    isServerless || String(host).includes('serverless') ? 'compute' : undefined,
  signIn: ({ method }) => (method === 'browser_identity_center' ? 'each-connection' : undefined),
  validationPrefix: 'explain\n',
  float32Type: 'real',
};
