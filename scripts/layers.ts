import { posix } from 'node:path';

/** The folders of server/, from the bottom up. A folder may import only from the rows above its own. */
const LAYERS = [
  ['protocol', 'jinja'],
  ['base'],
  ['sql'],
  ['adapters'],
  ['project'],
  ['warehouse'],
  ['compile', 'dbt'],
  ['analysis'],
  ['checks'],
  ['runs', 'ide'],
  ['workspace'],
  ['lsp', 'mcp', 'dap'],
  ['cli'],
];

interface Import {
  from: string;
  to: string;
}

/** Finds imports that point up the layers, and cycles between folders that lie side by side. Type imports count. */
export function layerViolations(sources: ReadonlyMap<string, string>): string[] {
  const imports = [...sources].flatMap(([from, text]) =>
    [...text.matchAll(/(?:from |import\(|^import )'(\.[^']*)'/gm)].flatMap(([, specifier = '']) => {
      const target = posix.join(posix.dirname(from), specifier);
      const to = [`${target}.ts`, posix.join(target, 'index.ts')].find((file) => sources.has(file));
      return to ? [{ from, to }] : [];
    }),
  );
  return [
    ...imports.filter(pointsUp).map(({ from, to }) => `${from} may not import ${to}.`),
    ...cycles(imports),
  ];
}

function pointsUp({ from, to }: Import): boolean {
  const [source = '', target = ''] = [from, to].map((file) => file.split('/')[0]);
  const rank = (folder: string): number => LAYERS.findIndex((row) => row.includes(folder));
  return source !== target && (rank(target) < 0 || rank(target) >= rank(source));
}

function cycles(imports: readonly Import[]): string[] {
  const edges = new Map<string, Map<string, Import>>();
  for (const each of imports) {
    const [from = [], to = []] = [each.from, each.to].map((file) => file.split('/').slice(0, -1));
    const depth = from.findIndex((name, index) => name !== to[index]);
    if (depth < 1 || depth >= to.length) continue;
    const [source = '', target = ''] = [from, to].map((parts) => parts.slice(0, depth + 1).join('/'));
    edges.set(source, (edges.get(source) ?? new Map<string, Import>()).set(target, each));
  }
  const reaches = (start: string, goal: string): boolean => {
    const seen = new Set([start]);
    for (const folder of seen) for (const next of edges.get(folder)?.keys() ?? []) seen.add(next);
    return seen.has(goal);
  };
  return [...edges].flatMap(([source, targets]) =>
    [...targets]
      .filter(([target]) => reaches(target, source))
      .map(([target, { from, to }]) => `${source} and ${target} are on a cycle: ${from} imports ${to}.`),
  );
}

/** The folders that may name an adapter: the records, and the drivers. */
const ADAPTER_FOLDERS = /^server\/(adapters|warehouse\/trino|warehouse\/adapter\/python)\//;

/** A comment, a string, a regular expression or an identifier. A `/` after an operand divides. */
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|(?<quote>['"`])(?<text>(?:\\[^]|[^\\])*?)\k<quote>|(?<=(?:[(,=:[!&|?>]|return)\s*)(?<pattern>\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^\\/\n])+\/)|(?<identifier>[A-Za-z_]\w*)/g;

/** Finds code that names an adapter outside those folders. Comments and messages may. Paths are from the repository. */
export function adapterNameViolations(
  sources: ReadonlyMap<string, string>,
  types: readonly string[],
): string[] {
  const isType = (word: string): boolean => types.includes(word.toLowerCase());
  // A name may span two words, as in `isDuckDb`.
  const hasType = (code: string): boolean => {
    const words = code.replace(/\\\w/g, ' ').match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
    return words.some((word, index) => isType(word) || isType(word + words[index + 1]));
  };
  const mentions = (code: string): string[] =>
    [...code.matchAll(TOKEN)].flatMap(({ 0: token, groups: { quote, text, pattern, identifier } = {} }) => {
      if (text === undefined) return hasType(pattern ?? identifier ?? '') ? [token] : [];
      const isName = text.split(/[\s,|]+/).every(isType) || /\/adapters\/\w+/.test(text);
      const embedded = quote === '`' ? (text.match(/(?<=\$\{)[^}]*/g) ?? []) : [];
      return isName ? [token] : embedded.flatMap(mentions);
    });
  return [...sources]
    .filter(([file]) => !ADAPTER_FOLDERS.test(file))
    .flatMap(([file, code]) =>
      mentions(code).map((token) => `${file} names an adapter in ${token}. Use a field of its record.`),
    );
}
