import { expect, test } from 'vitest';
import { holdsSecret, isSecretName } from './secrets';

test('knows the names of secrets, in any style', () => {
  const names =
    `password new_password password2 PGPASSWORD db_pass pwd passphrase client_secret secrets authToken
    credentials api_key apikey X-Api-Key private_key_id AWS_SECRET_ACCESS_KEY encryption_key encryptionKey
    decryption_key signing_key ssh_key hmac_key stripe_key key key_b64 salt connection_string`.split(/\s+/);
  expect(names.filter((name) => !isSecretName(name))).toEqual([]);
});

test("leaves a table's keys, and what only describes a secret", () => {
  const names =
    `unique_key primary_key partition_key sortKey date_key key_column keyword monkey bypass passenger
    token_uri private_key_path password_column max_tokens TOKENIZERS_PARALLELISM PWD OLDPWD`.split(/\s+/);
  expect(names.filter(isSecretName)).toEqual([]);
});

test('finds a secret inside a mapping', () => {
  expect(holdsSecret('options', '{ region: eu, "api_key": abc }')).toBe(true);
  expect(holdsSecret('options', '{ region: eu, kind: token }')).toBe(false);
});
