/** The warehouse's own functions, in the SQL text of a model, a macro or a hook. */
import type { SqlFunction } from '../adapters';
import type { Analysis } from '../analysis';
import { symbolsOf } from '../analysis/symbols';
import { touches } from '../analysis/symbols/calls';
import { knownFunctions } from '../analysis/warehouseFunctions';
import { type Span, unique } from '../project';
import { Code } from '../sql';
import { mayCallAt } from './columns/probe';
import type { Choice, Completions } from './completion/types';
import { paragraphs, type Writer } from './hover/writer';
import { type Cursor, type Site, siteAt } from './semantics/site';
import { isInJinjaComment, tagBefore, tokensOf } from './semantics/tokens';
import { TREASURE_DATA_FUNCTIONS } from './treasureData';

export interface FunctionCall {
  overloads: readonly SqlFunction[];
  /** Of the argument at the cursor. */
  index: number;
}

/** After columns and tables. */
const RANK = 10;

export function functionsAt(analysis: Analysis, cursor: Cursor): Completions | undefined {
  const found = sqlAt(analysis, cursor);
  const functions = found && knownFunctions(analysis);
  if (!found || !functions?.size || !mayCallAt(found.code, found.site.offset)) return undefined;
  const { fragment, offset } = found.site;
  const typed = /[\p{L}\p{N}_]*$/u.exec(fragment.source.slice(Math.max(0, offset - 100), offset))?.[0] ?? '';
  const isCalled = /^\w*\(/.test(fragment.source.slice(offset, offset + 100));
  // The editor narrows the list as the word grows, so only its first letter may narrow it here.
  const initial = typed.charAt(0).toLowerCase();
  const choices = [...functions].flatMap(([key, overloads]): Choice[] => {
    const [first] = overloads;
    const isOffered = key.startsWith(initial) || key.includes(`_${initial}`);
    if (!first || !isOffered || TREASURE_DATA_FUNCTIONS.some(({ name }) => name === key)) return [];
    const takesNothing = overloads.every(({ parameters }) => parameters?.length === 0);
    return [
      {
        label: first.name,
        kind: 'function',
        suffix: first.parameters && `(${first.parameters.join(', ')})`,
        note: overloads.length > 1 ? `+${overloads.length - 1}` : first.returns,
        snippet: isCalled ? undefined : `${first.name}(${takesNothing ? '' : '$1'})`,
        opens: isCalled || takesNothing ? undefined : 'signature',
        rank: RANK,
        describe: (write) => describe(write, overloads),
      },
    ];
  });
  return { span: fragment.toFile({ start: offset - typed.length, end: offset }), choices };
}

/** The innermost call around the cursor whose function the warehouse has listed. */
export function functionCallAt(analysis: Analysis, cursor: Cursor): FunctionCall | undefined {
  const found = sqlAt(analysis, cursor);
  if (!found) return undefined;
  const { code, site } = found;
  const functions = knownFunctions(analysis);
  let [depth, index] = [0, 0];
  for (let at = code.indexAt(site.offset) - 1; at > 0; at--) {
    const word = code.word(at);
    if (code.isCloser(at)) depth++;
    else if (depth > 0) depth -= Number(word === '(' || word === '[' || word === '{');
    else if (word === ',') index++;
    else if (word === 'select') return undefined;
    else if (word === '(' || word === '[' || word === '{') {
      const overloads = word === '(' ? functions.get(code.word(at - 1)) : undefined;
      if (overloads?.[0]?.parameters) return { overloads, index };
      index = 0;
    }
  }
  return undefined;
}

export function functionHover(
  analysis: Analysis,
  write: Writer,
  cursor: Cursor,
): { span: Span; markdown: string } | undefined {
  const found = sqlAt(analysis, cursor);
  if (!found) return undefined;
  const { code, site } = found;
  const at = [code.indexAt(site.offset), code.indexAt(site.offset - 1)].find(
    (each) => code.word(each + 1) === '(',
  );
  if (at === undefined || !touches(code.range(at), site.offset)) return undefined;
  const overloads = knownFunctions(analysis, { mayAsk: false }).get(code.word(at));
  return overloads && { span: site.fragment.toFile(code.range(at)), markdown: describe(write, overloads) };
}

export function overloadLabel({ name, parameters, returns }: SqlFunction): string {
  return `${name}(${parameters?.join(', ') ?? '…'})${returns ? ` → ${returns}` : ''}`;
}

function describe(write: Writer, overloads: readonly SqlFunction[]): string {
  const descriptions = unique(overloads.flatMap(({ description }) => description || []));
  return paragraphs([
    write.block(unique(overloads.map(overloadLabel)).join('\n')),
    ...descriptions.slice(0, 3).map((description) => write.text(description)),
  ]);
}

/** The template's text as SQL, at the same offsets. An expression reads as one name, and other tags as space. */
function sqlAt({ project }: Analysis, { file, offset }: Cursor): { code: Code; site: Site } | undefined {
  const { adapter } = project.configuration;
  const document = adapter.functionList && symbolsOf(project).document(file);
  const site = document && siteAt(project, document, offset);
  if (!site || !['code', 'hook'].includes(site.fragment.role)) return undefined;
  const { fragment } = site;
  if (tagBefore(fragment, site.offset).length > 0 || isInJinjaComment(site)) return undefined;
  let sql = '';
  for (const { type, start, end } of tokensOf(fragment)) {
    if (type === 'data') sql = sql.padEnd(start) + fragment.source.slice(start, end);
    else if (type === 'variable-start') sql = `${sql.padEnd(start)}_`;
  }
  return { code: new Code(sql, adapter.dialect), site };
}
