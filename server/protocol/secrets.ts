/** What is shown in place of a secret. */
export const MASK = '*****';

/** The one rule for which names hold a secret: an operation's arguments, a target's fields and the environment. */
export function isSecretName(name: string): boolean {
  // The shell keeps the working directory in PWD.
  if (name === 'PWD') return false;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[-\s.\d]+/g, '_')
    .replace(/_$/, '');
  if (DESCRIBES_SECRET.test(words)) return false;
  return SECRET_WORD.test(words) || (KEY.test(words) && !TABLE_KEY.test(words));
}

/** Whether an argument is a secret, or its YAML `text` is a mapping with one inside. */
export function holdsSecret(name: string, text: string): boolean {
  const keys = [...text.matchAll(/([\w-]+)["']?\s*:/g)].map(([, key = '']) => key);
  return [name, ...keys].some(isSecretName);
}

export const SECRET_IN_URL = /(?:token|password)=([^&\s]+)|:\/\/[^/:@\s]+:([^@\s]+)@/gi;

export function hasSecretInUrl(text: string): boolean {
  return text.search(SECRET_IN_URL) >= 0;
}

const SECRET_WORD =
  /passw(or)?d|passphrase|passcode|secret(?!ar)|token(?!i[sz])|credential|authorization|cookie|connection_?string|(^|_)(pass|pwd?|pin|salt|pepper|dsn|creds|jwt|bearer)$/;
const KEY =
  /(^|_)key(_hex|_b|_base|_pem|_value|_material)?$|(api|access|private|crypt(ion)?|signing)_?keys?(_id)?$/;
/** Any other key counts as a secret, since hiding a column's name does less harm than showing a key. */
const TABLE_KEY =
  /(^|_)(unique|primary|foreign|surrogate|natural|business|composite|join|merge|lookup|partition|cluster|clustering|sort|order|group|dist|distribution|shard|row|date|time)_key$/;
/** Names such as `token_uri` and `password_column` say something about a secret, and hold none. */
const DESCRIBES_SECRET =
  /^(max|min|num|use|has|is)_|_(path|file|dir|uri|url|endpoint|type|method|provider|columns?|table|count|length|limit|ttl|expiry|days)$/;
