import * as l10n from '@vscode/l10n';
import type { Compiled } from '../../compile';
import { type Node, type Project, type Span } from '../../project';
import { Code, type Range } from '../../sql';
import type { Check, Finding, Fix } from '../types';
import { dialectOfProject, isQueryNode } from '../../analysis/columns/graph';
import { queryNodeAt } from '../../analysis/columns/positions';
import { unquoted } from '../../analysis/columns/tables';
import { relativesOf } from '../../project/relatives';
import type { Analysis } from '../../analysis';
import { callOf } from '../../project/calls';

/** Reports a name that certainly is one of the project's tables: its schema, and its database if given, match. */
export const hardCodedTableCheck: Check = {
  codes: ['hard-coded-table'],
  inDepth: async (analysis, node, { signal }) => {
    const names = writtenTables(analysis, node).filter(({ parts }) => parts.length > 1);
    if (names.length > 0) await analysis.project.outline({ signal });
    return names.flatMap((name): Finding[] => {
      const tables = tablesNamed(analysis.project, node, name).filter((table) => isExactly(table, name));
      const [first] = tables;
      if (!first) return [];
      const message = l10n.t(
        "This is the table of {0}. Written by name, it is missing from dbt's graph, and does not follow the target.",
        callOf(analysis.project, first),
      );
      const fixes = tables.map((table) => fixFor(analysis.project, name, table, tables.length === 1));
      return [{ code: 'hard-coded-table', severity: 'warning', message, place: name.span, fixes }];
    });
  },
};

/** For a name at the cursor that only ends like a table of the project, as one of another target does. */
export async function possibleReplacements(
  analysis: Analysis,
  file: string,
  offset: number,
  signal?: AbortSignal,
): Promise<Fix[]> {
  const { project } = analysis;
  const node = queryNodeAt(project, file, offset);
  const name =
    node && writtenTables(analysis, node).find(({ span }) => span.start <= offset && offset <= span.end);
  if (!node || !name) return [];
  await project.outline({ signal });
  const tables = tablesNamed(project, node, name);
  if (tables.some((table) => isExactly(table, name))) return [];
  return tables.slice(0, MAX_GUESSES).map((table) => fixFor(project, name, table, false));
}

const MAX_GUESSES = 5;

interface WrittenTable {
  /** In lower case, without quotes. */
  parts: string[];
  span: Span;
}

/** The tables that the node reads by a name which stands whole in its file. Names that Jinja makes are left out. */
function writtenTables(analysis: Analysis, node: Node): WrittenTable[] {
  if (!isQueryNode(node) || node.language !== 'sql' || node.codeOffset === undefined) return [];
  const compiled = analysis.compiler.compile(node, analysis.compileOptions(node));
  const code = new Code(compiled.sql ?? '', dialectOfProject(analysis.project));
  const text = analysis.project.files.read(node.file) ?? '';
  const found = tableNames(code).flatMap(({ parts, range }) => {
    const span = literalSpan(compiled, range);
    return span && text.slice(span.start, span.end) === code.sql.slice(range.start, range.end)
      ? [{ parts, span }]
      : [];
  });
  // A loop repeats its text.
  return [...new Map(found.map((name) => [name.span.start, name])).values()];
}

function literalSpan({ node, sourceMap }: Compiled, { start, end }: Range): Span | undefined {
  const segment = sourceMap.find(
    (it) => it.kind === 'text' && it.outputStart <= start && end <= it.outputEnd,
  );
  const shift = segment && segment.sourceStart - segment.outputStart;
  return shift === undefined ? undefined : { file: node.file, start: start + shift, end: end + shift };
}

/** Read from the tokens, so that half-typed SQL and any dialect will do. */
function tableNames(code: Code): { parts: string[]; range: Range }[] {
  const ctes = new Set<string>();
  const names: { parts: string[]; range: Range }[] = [];
  // For each open bracket. Without a `select` before it, a `from` is that of `extract` or `trim`.
  const outer: Clause[] = [];
  let clause: Clause = 'none';
  let expectsTable = false;
  for (let index = 0; index < code.tokens.length; index++) {
    const word = code.word(index);
    if (code.isName(index) && code.word(index + 1) === 'as' && code.word(index + 2) === '(') {
      ctes.add(code.tokens[index]?.value.toLowerCase() ?? '');
    }
    if (expectsTable && code.isName(index) && !NOT_NAMES.has(word)) {
      const end = endOfName(code, index);
      const range = code.range(index, end);
      const parts = code.sql.slice(range.start, range.end).toLowerCase().split('.');
      if (code.word(end) !== '(')
        names.push({ parts: parts.map((it) => it.replace(/["`[\]]/g, '').trim()), range });
      index = end - 1;
      expectsTable = false;
    } else if (code.closerOf(index) !== undefined || word === '(') {
      outer.push(clause);
      clause = expectsTable ? 'from' : 'none';
    } else {
      const startsFrom: boolean =
        word === 'from' && clause === 'select' && code.word(index - 1) !== 'distinct';
      if (code.isCloser(index)) clause = outer.pop() ?? 'none';
      else if (word === 'select') clause = 'select';
      else if (startsFrom) clause = 'from';
      else if (clause === 'from' && ENDS_FROM.has(word)) clause = 'none';
      expectsTable = startsFrom || (clause === 'from' && (word === 'join' || word === ','));
    }
  }
  return names.filter(({ parts }) => parts.length > 1 || !ctes.has(parts[0] ?? ''));
}

type Clause = 'none' | 'select' | 'from';

const NOT_NAMES = new Set(['select', 'with', 'values', 'lateral']);
const ENDS_FROM = new Set(
  'where group having window qualify order limit union except intersect values with ;'.split(' '),
);

/** Past the dots, and the dashes that BigQuery allows in a project's name. */
function endOfName(code: Code, first: number): number {
  const touches = (index: number): boolean => code.tokens[index]?.start === code.tokens[index - 1]?.end;
  let end = first + 1;
  while (code.word(end) === '.' || (code.word(end) === '-' && touches(end) && touches(end + 1))) {
    end += 2;
    // In `project-1.dataset`, the number takes the dot with it.
    if (/\d\.$/.test(code.word(end - 1))) end++;
  }
  return Math.min(end, code.tokens.length);
}

/** Neither the node itself nor what is built from it, since a ref to those would be a cycle. */
function tablesNamed(project: Project, reader: Node, { parts }: WrittenTable): Node[] {
  const isBuiltFromReader = (table: Node): boolean =>
    [table, ...relativesOf(project, [table], 'upstream')].some(({ id }) => id === reader.id);
  return project.outlines.tablesNamed(parts.at(-1) ?? '').filter((table) => !isBuiltFromReader(table));
}

function isExactly({ database, schema, alias }: Node, { parts }: WrittenTable): boolean {
  const path = [database ?? '', schema, alias].map(unquoted);
  return parts.length > 1 && path.slice(-parts.length).join('.') === parts.join('.');
}

function fixFor(project: Project, { span }: WrittenTable, table: Node, isPreferred: boolean): Fix {
  const call = callOf(project, table);
  return {
    title: l10n.t('Replace with {0}', call),
    edits: [{ ...span, text: `{{ ${call} }}` }],
    isPreferred,
  };
}
