// prettier-ignore
const WORDS = [
  'a', 'b', 'name', 'two words', '売上', '🦆', 'a:b', 'a#b', 'a - b', '-a', '?a', ':a', 'a?', "it's",
  "ref('a')", '', '~', 'null', 'yes', 'No', 'y', 'ON', 'tRue', '=', '<<', '0', '-1', '010', '08',
  '0x1F', '0b1_0', '0x_', '1_000', '1:30', '1.0', '1e3', '1.5e+3', '.5', '-.inf', '.NaN', '1:30.5',
  '12345678901234567890', '2024-01-02', '2024-13-01', '2024-1-2 3:04:05.5', '2024-01-02T03:04:05Z',
  '2024-01-02 03:04:05 -5',
];
// prettier-ignore
const IN_QUOTES = [
  'a', 'b c', ' ', '  ', '\t', '\n', '\n\n', '\n  ', "''", '#', ': ', '{{ x }}', '\\n', '\\"', '\\\n',
  '\\x41', '\\u58f2', '\\ ', '\\/', '\\_',
];
// prettier-ignore
const PIECES = [
  ' ', ' ', '  ', '\n', '\n', '\n ', '\n  ', '\t', '\r', '\r\n', '\x85', '\u2028', '\ufeff', '\x01',
  '\xa0', 'a', 'b', '1', 'a: ', 'b:', ':', ': ', '-', '- ', '?', '? ', ',', '[', ']', '{', '}', '"',
  "'", '\\', '#', ' # c', '|', '>', '|+', '>-', '|1', '&x ', '&y', '*x', '*x ', '<<: ', '! ', '!!str ',
  '!!map ', '!x ', '%', '@', '`', '---', '--- ', '\n---\n', '\n...\n', '%YAML 1.1\n',
  '%TAG !e! tag:yaml.org,2002:\n', '!e!str ', '!<tag:yaml.org,2002:str> ',
];

/** Texts of three kinds in turn: loosely written documents, those with a few typos, and a jumble of pieces. */
export function generateYaml(seed: number, count: number): string[] {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = <T>(items: readonly T[]) => items[below(items.length)]!;
  const some = (most: number, make: () => string) => Array.from({ length: 1 + below(most) }, make);
  const pad = (width: number) => ' '.repeat(Math.max(width, 0));
  let anchors: string[] = [];
  let mappings: string[] = [];
  let anchorCount = 0;

  const anchored = (make: () => string, isMapping = false) => {
    if (below(isMapping ? 2 : 8) > 0) return make();
    const name = `n${anchorCount++}`;
    const text = `&${name} ${make()}`;
    anchors.push(`*${name}`);
    if (isMapping) mappings.push(`*${name}`);
    return text;
  };
  const scalar = () => {
    const kind = below(12);
    if (kind === 0 && anchors.length > 0) return pick(anchors);
    if (kind === 1) return `!!${pick(['str', 'str', 'float', 'null'])} ${pick(['1', '"2.5"', 'no'])}`;
    if (kind > 4) return anchored(() => pick(WORDS));
    const quote = pick(['"', "'"]);
    return quote + some(4, () => pick(IN_QUOTES)).join('') + quote;
  };
  const key = () => (below(6) > 0 ? pick(['a', 'b', 'c', 'name', '"d"']) : pick(WORDS) || 'e');
  const merge = () => `<<: ${below(2) ? pick(mappings) : `[${some(3, () => pick(mappings)).join(', ')}]`}`;
  const flow = (indent: number, depth: number): string => {
    const gap = () => pick(['', ' ', ' ', '\n', `\n${pad(indent)}`, ` # c\n${pad(indent + 2)}`]);
    const item = () => (depth > 0 && below(4) === 0 ? flow(indent, depth - 1) : scalar() || 'a');
    const pair = () => (mappings.length > 0 && below(5) === 0 ? merge() : `${key()}: ${item()}`);
    const isMapping = below(2) === 0;
    const entry = () => gap() + (below(8) > 0 === isMapping ? pair() : item());
    const inside = () => some(3, entry).join(',') + pick(['', '', ',']) + gap();
    return anchored(() => (isMapping ? `{${inside()}}` : `[${inside()}]`), isMapping);
  };
  const value = (indent: number, depth: number): string => {
    const kind = below(depth > 0 ? 9 : 5);
    const lines = () =>
      some(
        3,
        () =>
          `\n${pick(['', pad(indent + 2), pad(indent + 2) + 'a b', pad(indent + 2) + 'c', pad(indent + 3) + '#d '])}`,
      );
    if (kind === 0) return flow(indent, 2);
    if (kind === 1) return pick(['|', '>', '|-', '>+', '|+ # c', '>2', '|-1', 'text']) + lines().join('');
    if (kind < 5) return scalar() + pick(['', '', '', ' # c', '# c', '\n', '\t']);
    const inner = indent + (kind === 5 ? pick([0, 2, 4]) : pick([1, 2, 4]));
    return anchored(() => `\n${pad(inner)}${block(inner, depth - 1, kind === 5)}`, kind > 5);
  };
  const block = (indent: number, depth: number, isList: boolean): string =>
    some(3, () => {
      if (isList)
        return `- ${below(2) ? block(indent + 2, depth - 1, below(5) === 0) : value(indent, depth)}`;
      if (mappings.length > 0 && below(3) === 0) return merge();
      return `${below(15) ? key() : `? ${key()}\n${pad(indent)}`}: ${value(indent, depth)}`;
    }).join(`\n${pad(indent)}`);
  const withTypo = (text: string) => {
    const at = below(text.length + 1);
    const characters = [...text];
    characters.splice(at, below(3), below(3) ? pick(PIECES) : '');
    return characters.join('');
  };

  return Array.from({ length: count }, (_, index) => {
    [anchors, mappings, anchorCount] = [[], [], 0];
    if (index % 3 === 2) return some(9, () => pick(PIECES)).join('');
    const text = pick(['', '', '', '---\n', '# c\n']) + block(0, below(4), below(8) === 0) + pick(['', '\n']);
    if (index % 3 === 1) return below(2) ? withTypo(text) : withTypo(withTypo(text));
    return below(5) ? text : text.replaceAll('\n', '\r\n');
  });
}
