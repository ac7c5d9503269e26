import type { Token } from '../../jinja/syntax/tokens';
import type { Site } from '../semantics/site';
import { tokensOf } from '../semantics/tokens';
import type { Choice } from './types';

const BLOCKS = [
  'if',
  'for',
  'set',
  'call',
  'filter',
  'with',
  'macro',
  'test',
  'materialization',
  'snapshot',
  'docs',
];
const STATEMENTS = ['if', 'for', 'set', 'do', 'call', 'filter', 'with', 'raw'];
const AT_TOP_LEVEL: Record<string, string[]> = {
  macros: ['macro', 'test', 'materialization'],
  snapshots: ['snapshot'],
  docs: ['docs'],
};

/** The names of tags. Those that continue or close the open block come first. */
export function tagChoices(site: Site, opener: Token): Choice[] {
  const open = openBlocks(site, opener);
  const innermost = open.at(-1);
  const continuing = innermost === 'if' ? ['else', 'elif'] : innermost === 'for' ? ['else'] : [];
  const words = [
    ...(innermost ? [`end${innermost}`, ...continuing] : []),
    ...((!innermost && site.fragment.role !== 'hook' && AT_TOP_LEVEL[site.document.kind]) || STATEMENTS),
    ...(open.includes('for') ? ['break', 'continue'] : []),
  ];
  return words.map((label, rank) => ({ label, kind: 'keyword', rank }));
}

/** The open blocks, outermost first. They are read from tokens, since a half-typed block has no end in the tree. */
function openBlocks({ fragment }: Site, opener: Token): string[] {
  const tokens = tokensOf(fragment);
  const open: string[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token === opener) break;
    const tag = (token.type === 'block-start' && tokens[index + 1]?.value) || '';
    if (tag === `end${open.at(-1)}`) open.pop();
    else if (BLOCKS.includes(tag) && !(tag === 'set' && assigns(tokens, index))) open.push(tag);
  }
  return open;
}

function assigns(tokens: readonly Token[], from: number): boolean {
  const sign = tokens.find(
    ({ type, value }, index) => index > from && (type === 'block-end' || value === '=' || value === '|'),
  );
  return sign?.value === '=';
}
