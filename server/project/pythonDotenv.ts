type Variables = Readonly<Record<string, string>>;

/**
 * The variables of a `.env` file as python-dotenv, and so dbt, reads them. Node's dotenv differs: it ends a value
 * at any `#`, knows fewer escapes, and does not expand `${NAME}` and `${NAME:-default}`.
 *
 * @param outer The environment, whose variables win over the file's in an expansion.
 */
export function parsePythonDotenv(text: string, outer: Variables): Variables {
  const values = new Map<string, string | undefined>();
  const expand = (_: string, name: string, fallback = ''): string =>
    Object.hasOwn(outer, name) ? (outer[name] ?? '') : values.has(name) ? (values.get(name) ?? '') : fallback;
  for (const { groups = {} } of text.replace(/\r\n?/g, '\n').matchAll(LINE)) {
    const name = groups.quotedName ?? groups.name;
    // A line with more after its value is skipped, as is one whose quote never closes.
    if (name === undefined || !/^\s*(#.*)?$/.test(groups.rest ?? '')) continue;
    values.set(name, valueOf(groups)?.replace(/\$\{([^}:]*)(?::-([^}]*))?\}/g, expand));
  }
  return Object.fromEntries(
    [...values].flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
}

const BLANK = String.raw`[^\S\n]`;
const NAME = String.raw`'(?<quotedName>[^']+)'|(?<name>[^'=#\s][^=#\s]*)`;
const QUOTED = String.raw`'(?<single>(?:\\[^]|[^'\\])*)'|"(?<double>(?:\\[^]|[^"\\])*)"`;
const VALUE = String.raw`${BLANK}*(?:${QUOTED})|(?<bare>(?!${BLANK}*['"])[^\n]*)`;
const LINE = new RegExp(
  String.raw`\s*(?:(?:export${BLANK}+|(?!export${BLANK}))(?:${NAME})${BLANK}*(?:=(?:${VALUE}))?)?(?<rest>[^\n]*)`,
  'g',
);

const ESCAPES: Variables = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function valueOf({ single, double, bare }: Partial<Variables>): string | undefined {
  return (
    single?.replace(/\\([\\'])/g, '$1') ??
    double?.replace(/\\([\\'"abfnrtv])/g, (_, letter: string) => ESCAPES[letter] ?? letter) ??
    bare?.split(/\s#/, 1)[0]?.trim()
  );
}
