import { findBlocks, parseTemplate, walk, type Range, type Syntax } from '../../jinja';
import type { KeyPath } from '../../project';
import { dbtCalls } from '../../project/nodes/python';
import { calleeOf, insideQuotes, isHookKey, settingsOf, stringOf } from './calls';
import { localsOf } from './locals';
import { mapThroughQuoting, SAME_OFFSETS, type OffsetMap } from './quoting';
import type { Document, DocumentKind, Fragment, FragmentRole } from './types';
import { eachScalar, parseYamlFile, type YamlNode } from '../../base/yaml';

export function parseDocument(file: string, text: string, kind: DocumentKind, packageName: string): Document {
  const yaml = kind === 'properties' || kind === 'project' ? parseYamlFile(text).root : undefined;
  const outermost = yaml ? yamlFragments(file, text, yaml, kind) : codeFragments(file, text, kind);
  const fragments = outermost.flatMap((fragment) => [fragment, ...stringFragments(file, fragment)]);
  return { file, text, kind, packageName, fragments, yaml };
}

/** The innermost template at an offset. */
export function fragmentAt({ fragments }: Document, offset: number): Fragment | undefined {
  return fragments.findLast(({ start, end }) => start <= offset && offset <= end);
}

/** The index of `tests` or `data_tests` in a path of a properties file, if it leads into a generic test. */
export function testStepOf(path: KeyPath): number | undefined {
  if (!['models', 'seeds', 'snapshots', 'sources'].includes(String(path[0]))) return undefined;
  let step = 2;
  while (['tables', 'versions', 'columns'].includes(String(path[step]))) step += 2;
  const isList =
    (path[step] === 'tests' || path[step] === 'data_tests') && typeof path[step + 1] === 'number';
  return isList ? step : undefined;
}

const BLOCK_TAGS: Partial<Record<DocumentKind, string[]>> = {
  macros: ['macro', 'materialization', 'test', 'data_test'],
  snapshots: ['snapshot'],
  docs: ['docs'],
};

const TAG_OPENER = /\{[{%]/;

function codeFragments(file: string, text: string, kind: DocumentKind): Fragment[] {
  if (kind === 'python') {
    return dbtCalls({ rawCode: text }).map(({ name, text: rest, start }) => {
      const from = text.indexOf('(', start);
      const offsets = { toOuter: (at: number) => from + at, fromOuter: (at: number) => at - from };
      return callFragment(file, name, rest, offsets);
    });
  }
  const tags = BLOCK_TAGS[kind];
  const whole = { start: 0, end: text.length };
  const ranges = tags ? blockRanges(text, tags) : kind === 'code' ? [whole] : [];
  return ranges.map((range) =>
    fragmentOf(file, kind === 'docs' ? 'docs' : 'code', text, SAME_OFFSETS, range),
  );
}

/** Also parses the text between blocks when the file has an error, since a half-typed block is there. */
function blockRanges(text: string, tags: readonly string[]): Range[] {
  const { blocks, errors } = findBlocks(text, tags);
  if (errors.length === 0) return blocks;
  const edges = [0, ...blocks.flatMap(({ start, end }) => [start, end]), text.length];
  return edges.slice(1).flatMap((end, index) => {
    const start = edges[index] ?? 0;
    return start < end ? [{ start, end }] : [];
  });
}

function yamlFragments(file: string, text: string, yaml: YamlNode, kind: DocumentKind): Fragment[] {
  const fragments: Fragment[] = [];
  eachScalar(yaml, (scalar, path, isKey) => {
    const { value, style } = scalar;
    const hasTags = TAG_OPENER.test(value);
    if (isKey || !(hasTags || (kind === 'properties' && isBareCall(value, path)))) return;
    const offsets = mapThroughQuoting(text, scalar, value, style);
    const fragment = hasTags
      ? fragmentOf(file, roleInYaml(kind, path), value, offsets)
      : callFragment(file, '', value, offsets);
    fragments.push({ ...fragment, yamlPath: [...path] });
  });
  return fragments;
}

function isBareCall(value: string, path: KeyPath): boolean {
  if (!/^\s*(?:env_var|ref|var|source|doc|metric|function)\s*\(/.test(value)) return false;
  const key = path.findLast((step) => typeof step === 'string') ?? '';
  return testStepOf(path) !== undefined || ['depends_on', 'model', 'relation', 'to', 'input'].includes(key);
}

function roleInYaml(kind: DocumentKind, path: KeyPath): FragmentRole {
  const [section] = path;
  if (path.some(isHookKey) || path.at(-1) === 'loaded_at_query') return 'hook';
  if (kind === 'project') {
    if (section === 'on-run-start' || section === 'on-run-end') return 'hook';
    return section === 'vars' || section === 'query-comment' ? 'text' : 'setting';
  }
  if (path.at(-1) === 'description') return 'description';
  if (testStepOf(path) !== undefined) return path.includes('config') ? 'setting' : 'hook';
  // MetricFlow renders these, with names of its own.
  const isMetric = section === 'metrics' || (section === 'models' && path[2] === 'metrics');
  return isMetric || section === 'saved_queries' ? 'text' : 'setting';
}

/** The templates inside a template's own strings, as in `config(pre_hook="{{ clean(this) }}")`. */
function stringFragments(file: string, outer: Fragment): Fragment[] {
  const fragments: Fragment[] = [];
  const hooks: Range[] = [];
  walk(outer.tree, (node: Syntax.Node) => {
    if (node.typename === 'FunCall' && calleeOf(node) === 'config')
      hooks.push(
        ...settingsOf(outer.source, node).flatMap(({ name, value }) =>
          isHookKey(name) ? wholeStrings(value) : [],
        ),
      );
    const value = stringOf(node);
    if (value === undefined || !TAG_OPENER.test(value)) return;
    const inner = mapThroughQuoting(outer.source, insideQuotes(outer.source, node), value, 'python');
    const offsets: OffsetMap = {
      toOuter: (at) => outer.toFile({ start: inner.toOuter(at), end: inner.toOuter(at) }).start,
      fromOuter: (at) => inner.fromOuter(outer.fromFile(at)),
    };
    fragments.push(fragmentOf(file, hooks.includes(node) ? 'hook' : 'text', value, offsets));
  });
  return fragments;
}

/** The strings of a hook, leaving out parts of a concatenation, which are not templates on their own. */
function wholeStrings(hook: Syntax.Node): Syntax.Node[] {
  if (hook.typename === 'Array' || hook.typename === 'Group' || hook.typename === 'Dict')
    return hook.children.flatMap(wholeStrings);
  if (hook.typename === 'FunCall') return hook.args;
  return hook.typename === 'Pair' ? [hook.value] : [hook];
}

function callFragment(file: string, callee: string, text: string, offsets: OffsetMap): Fragment {
  const prefix = `{{ ${callee}`;
  return fragmentOf(file, 'call', `${prefix}${text} }}`, {
    toOuter: (at) => offsets.toOuter(Math.min(Math.max(at - prefix.length, 0), text.length)),
    fromOuter: (at) => offsets.fromOuter(at) + prefix.length,
  });
}

function fragmentOf(
  file: string,
  role: FragmentRole,
  source: string,
  { toOuter, fromOuter }: OffsetMap,
  range: Range = { start: 0, end: source.length },
): Fragment {
  const { tree, errors } = parseTemplate(source, range);
  return {
    role,
    source,
    tree,
    errors,
    locals: localsOf(tree),
    start: toOuter(range.start),
    end: toOuter(range.end),
    toFile: ({ start, end }) => ({ file, start: toOuter(start), end: toOuter(end) }),
    fromFile: fromOuter,
  };
}
