import { wordSet } from '../dialect';
import type { Reader, Tokens } from './reader';
import { asTable, COMPUTED, digest, type Fingerprint, opaque, renamed } from './relations';
import type { Scope } from './scope';

/** Adds the tables of a `from` clause to the scope. Gives the tokens between them: the joins and their conditions. */
export function readSources(reader: Reader, [start, end]: Tokens, scope: Scope): Tokens[] {
  const { code } = reader;
  const between: Tokens[] = [];
  let [from, index, wantsTable] = [start, start, true];
  while (index < end) {
    const word = code.word(index);
    // In `(a join b on c)`, the list of tables goes on inside the bracket.
    const isJoined = word === '(' && !reader.opensQuery(index) && code.word(index + 1) !== 'values';
    if (wantsTable && (word === 'lateral' || word === 'only' || isJoined)) index++;
    else if (wantsTable) {
      between.push([from, index]);
      from = index = readSource(reader, [index, end], scope);
      wantsTable = false;
    } else {
      for (const key of word === 'using' ? (reader.namesIn(index + 1) ?? []) : [])
        scope.usingKeys.add(key.toLowerCase());
      wantsTable = word === ',' || word === 'join' || word === 'apply';
      index = code.after(index);
    }
  }
  return [...between, [from, end]];
}

/** With one of these, a table's columns pass on, or decide rows, without being named. */
export const RESHAPES = wordSet('natural pivot unpivot match_recognize positional semi anti view array');

const NO_ALIAS =
  wordSet(`on using join inner left right full cross outer lateral asof any all global with tablesample
  sample final for at before window limit offset fetch connect start cluster sort distribute prewhere settings`);

/** Gives the index after the source and its alias. */
function readSource(reader: Reader, [start, end]: Tokens, scope: Scope): number {
  const { code } = reader;
  const nameEnd = code.isName(start) ? reader.endOfName(start) : start;
  const isTable = nameEnd > start && code.word(nameEnd) !== '(';
  let index = Math.min(end, isTable ? nameEnd : code.after(nameEnd));
  const parts = isTable ? reader.partsOf([start, nameEnd]) : [];
  const cte = parts.length === 1 ? scope.ctes.get(parts[0]?.toLowerCase() ?? '') : undefined;
  let relation = reader.opensQuery(start)
    ? reader.query(reader.inside(start), scope)
    : (cte?.() ??
      (isTable ? reader.options.lookup(parts) : undefined) ??
      unknown(reader, [start, index], scope, parts));

  let alias = parts.at(-1)?.split('.').at(-1) ?? '';
  const hasAs = code.word(index) === 'as';
  if (hasAs) index++;
  if (index < end && code.isName(index) && (hasAs || !NO_ALIAS.has(code.word(index)))) {
    alias = reader.spelling(index++);
    // What looks like an alias and qualifies nothing may be a keyword of the dialect's.
    if (!hasAs && !qualifies(reader, alias)) relation = { ...relation, rows: digest(relation.rows, alias) };
    const names = reader.namesIn(index);
    if (names) [relation, index] = [renamed(relation, names), code.after(index)];
  }
  scope.sources.push({ alias: alias.toLowerCase(), relation: asTable(relation) });
  return index;
}

/** A function, a list of values, a table outside the project, or a column to unnest. */
function unknown(reader: Reader, tokens: Tokens, scope: Scope, parts: readonly string[]): Fingerprint {
  return { ...opaque(parts, reader.meaning(tokens, scope)), unlisted: parts.length > 0 ? '' : COMPUTED };
}

function qualifies({ code }: Reader, alias: string): boolean {
  let qualifiers = qualifiersIn.get(code);
  qualifiers ??= new Set(
    code.tokens.flatMap(({ value }, at) => (code.word(at + 1) === '.' ? value.toLowerCase() : [])),
  );
  qualifiersIn.set(code, qualifiers);
  return qualifiers.has(alias.toLowerCase());
}

const qualifiersIn = new WeakMap<object, Set<string>>();
