import * as l10n from '@vscode/l10n';
import { type Node, type Project, type Span, warningAt } from '../../project';
import { Code, type SqlDialect } from '../../sql';
import { isInstalledFile } from '../../project/ownership';
import type { Finding } from '../types';
import type { Analysis } from '../../analysis';
import { locateOrigin } from '../../analysis/plans/places';
import { type HookStep, isOfHook, type Run } from '../plannedRuns';

/** `create table … as select 1`, which Treasure Data takes and stock Trino does not. */
export function unnamedColumnFindings({ project }: Analysis, _node: Node, runs: readonly Run[]): Finding[] {
  const { requiresColumnNames, dialect } = project.configuration.adapter;
  if (!requiresColumnNames) return [];
  const creating = runs.flatMap(({ steps }) => steps.filter(isOfHook));
  const findings = creating.flatMap((step) => {
    const { query, declaredColumns } = step.effect;
    const item = query === undefined || declaredColumns ? undefined : firstUnnamedItem(query, dialect);
    return item === undefined ? [] : [findingFor(project, step, item)];
  });
  return [...new Map(findings.map((finding) => [JSON.stringify(finding.place), finding])).values()];
}

function findingFor(project: Project, step: HookStep, item: string): Finding {
  const message = `${project.configuration.adapter.title} will refuse this hook: each column of a new ${step.effect.objectType} needs a name, and "${item}" has none.`;
  const hook = locateOrigin(project, step.origin);
  const macro = step.macro && !isInstalledFile(project, step.macro.file) ? step.macro.nameSpan : undefined;
  const written = (macro && findItem(project, macro, item)) ?? findItem(project, hook, item);
  if (!written) return warningAt(macro ?? hook, 'unnamed-column', message);
  const edit = { ...written, start: written.end, text: ' as placeholder' };
  const fixes = [{ title: l10n.t('Name the column'), edits: [edit], isPreferred: true }];
  return { ...warningAt(written, 'unnamed-column', message), fixes };
}

/** Where the item stands as it is sent, first in its list, at or after a place. */
function findItem({ files }: Project, { file, start }: Span, item: string): Span | undefined {
  const escaped = item.replace(/[^\w\s]/g, '\\$&');
  const pattern = new RegExp(String.raw`(?<=\bas[\s(]+select\s+)${escaped}(?![\w.]|\s+as\b)`, 'gi');
  pattern.lastIndex = start;
  const match = pattern.exec(files.read(file) ?? '');
  return match ? { file, start: match.index, end: match.index + item.length } : undefined;
}

const AFTER_LIST = [
  'from',
  'where',
  'group',
  'having',
  'order',
  'limit',
  'union',
  'except',
  'intersect',
  ')',
];
const NAMELESS_WORDS = ['null', 'true', 'false', 'end', 'current_date', 'current_timestamp'];

function firstUnnamedItem(query: string, dialect: SqlDialect): string | undefined {
  const code = new Code(query, dialect);
  const { length } = code.tokens;
  let at = 0;
  while (code.word(at) === '(') at++;
  while (at < length && code.word(at) !== 'select') at = code.after(at);
  for (let start = ++at; at <= length; at = code.after(at)) {
    const isLast = at === length || (AFTER_LIST.includes(code.word(at)) && code.word(at - 1) !== 'distinct');
    if (!isLast && code.word(at) !== ',') continue;
    const range = code.range(start, at);
    if (at > start && isUnnamed(code, start, at - 1)) return query.slice(range.start, range.end);
    if (isLast) break;
    start = at + 1;
  }
  return undefined;
}

function isUnnamed(code: Code, first: number, last: number): boolean {
  const word = code.word(last);
  if (code.word(last - 1) === 'as') return false;
  if (word === ')') {
    const opener = code.tokens.findIndex((_, index) => code.closerOf(index) === last);
    // A column in brackets keeps its name, and the aliases of `row.*` are in brackets too.
    return opener !== first && code.word(opener - 1) !== 'as';
  }
  const isLiteral = code.tokens[last]?.kind === 'string' || /^\d/.test(code.tokens[last]?.value ?? '');
  return (isLiteral && code.tokens[last]?.kind !== 'quoted') || NAMELESS_WORDS.includes(word);
}
