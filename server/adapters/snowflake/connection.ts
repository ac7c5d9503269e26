import type { AdapterRecord } from '../record';

/** With these the driver proves who it is by itself. A password may need a second factor, and the rest a browser. */
const SILENT_AUTHENTICATORS =
  /^(?:oauth|oauth_client_credentials|jwt|snowflake_jwt|programmatic_access_token|workload_identity)$/i;

export const CONNECTION: Partial<AdapterRecord> = {
  costOfQueries: () => 'compute',
  signIn({ authenticator, private_key: key, private_key_path: keyFile }) {
    const isSilent = key || keyFile || SILENT_AUTHENTICATORS.test(String(authenticator));
    return isSilent ? undefined : 'each-connection';
  },
  undoStatement(words, { query_tag: tag }) {
    const text = words.join(' ');
    // The driver puts the role, warehouse, database and schema back.
    if (/^use (?!secondary )/.test(text)) return [];
    const variable = /^set (\w+) =/.exec(text)?.[1];
    if (variable) return [`unset ${variable}`];
    const names: string[] = text.startsWith('alter session set ') ? (text.match(/\w+(?= =)/g) ?? []) : [];
    if (names.length === 0) return undefined;
    const tagAgain = `alter session set query_tag = '${String(tag).replace(/['\\]/g, '\\$&')}'`;
    return [
      `alter session unset ${names.join(', ')}`,
      ...(tag && names.includes('query_tag') ? [tagAgain] : []),
    ];
  },
  // This needs no running warehouse.
  columnsQuery: (relation) => `describe table ${relation}`,
  wrappedError: /^\d{6} \(\w{5}\): (?:[\da-f-]{36}: )?(.*)/s,
};
