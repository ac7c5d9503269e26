/** Treasure Data's SQL functions, which stand in a template's text and not in its tags. */
import type { Range } from '../jinja';
import { Code } from '../sql';
import { timeFiltersIn, type TimeWindow } from '../adapters';
import { queryNodeAt, sqlOffsets } from '../analysis/columns/positions';
import type { Analysis } from '../analysis';
import { entitiesOf, type Entity } from './semantics/entity';
import { TREASURE_DATA } from './semantics/builtinDocs';
import type { Site } from './semantics/site';
import { sqlOf } from './semantics/tokens';
import { touches } from '../analysis/symbols/calls';

export const TREASURE_DATA_FUNCTIONS = entitiesOf(TREASURE_DATA, 'function');

export interface SqlCall {
  entity: Entity;
  name: Range;
  /** The argument at the cursor. Absent on the name. */
  index?: number;
  /** The string at the cursor. */
  literal?: Range;
}

/** The function whose name is at the cursor, or else the innermost whose brackets are around it. */
export function treasureDataCallAt(site: Site): SqlCall | undefined {
  const { project, offset, fragment } = site;
  if (!/\btd_/i.test(fragment.source) || !holdsSql(site)) return undefined;
  const code = new Code(sqlOf(fragment), project.configuration.adapter.dialect);
  const literal = code.tokens.find((token) => token.kind === 'string' && touches(token, offset));
  for (let at = code.indexAt(offset - 1); at >= 0; at--) {
    const entity = TREASURE_DATA_FUNCTIONS.find(({ name }) => name === code.word(at));
    const name = code.range(at);
    if (!entity || name.start > offset) continue;
    if (touches(name, offset)) return { entity, name };
    const closer = code.closerOf(at + 1) ?? code.tokens.length;
    if (code.word(at + 1) !== '(' || (code.tokens[closer]?.start ?? Infinity) < offset) continue;
    let index = 0;
    for (let next = at + 2; next < closer && code.range(next).end <= offset; next = code.after(next))
      if (code.word(next) === ',') index++;
    return { entity, name, index, literal };
  }
  return undefined;
}

/** The word being typed, where a function of Treasure Data could stand. */
export function treasureDataWordAt(site: Site): Range | undefined {
  const { project, fragment, offset } = site;
  const { adapter, profile } = project.configuration;
  if (!adapter.offersTreasureData || !holdsSql(site)) return undefined;
  const [typed = ''] = /(?<![\w.])\w*$/.exec(fragment.source.slice(Math.max(0, offset - 40), offset)) ?? [];
  if (!typed || !adapter.offersTreasureData(profile.credentials, typed)) return undefined;
  const code = new Code(sqlOf(fragment), project.configuration.adapter.dialect);
  const word = code.tokens[code.indexAt(offset - 1)];
  return word?.kind === 'word' && touches(word, offset) ? word : undefined;
}

/** What a filter covers if the query is run now. The compiled SQL is read where there is any, so vars count. */
export function windowsOf(analysis: Analysis, site: Site, { name }: SqlCall, now: number): TimeWindow[] {
  const { fragment, document } = site;
  const node = fragment.role === 'code' ? queryNodeAt(site.project, document.file, name.start) : undefined;
  const compiled = node && analysis.compiler.compile(node, analysis.compileOptions(node));
  const texts = compiled
    ? sqlOffsets(compiled, name.start).map((start) => compiled.sql?.slice(start) ?? '')
    : [];
  return (texts.length > 0 ? texts : [fragment.source.slice(name.start)]).flatMap((sql) => {
    const [first] = timeFiltersIn(sql, now);
    return first?.start === 0 && first.window ? [first.window] : [];
  });
}

function holdsSql({ fragment: { role } }: Site): boolean {
  return role === 'code' || role === 'hook';
}
