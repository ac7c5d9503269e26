import type { Range, Syntax } from '../../jinja';
import type { Token } from '../../jinja/syntax/tokens';
import { calledNode, callsAround, type CallSite } from '../semantics/callSite';
import { documented, macroEntity, type Entity } from '../semantics/entity';
import { entityOf, filters, membersOf, namesAt, seesMacros, tests } from '../semantics/names';
import type { Site } from '../semantics/site';
import { tagBefore } from '../semantics/tokens';
import { calleeOf, insideQuotes, positionalArguments, touches } from '../../analysis/symbols/calls';
import { TREASURE_DATA_FUNCTIONS, treasureDataWordAt } from '../treasureData';
import { keysFor, stringChoices } from './arguments';
import { entityChoice, type CompletionContext } from './choices';
import { tagChoices } from './tags';
import type { Choice, Completions } from './types';

export function completeTemplate(context: CompletionContext, site: Site): Completions | undefined {
  const { fragment, offset } = site;
  const { source } = fragment;
  const isCalledAfter = ({ end }: Range): boolean => source[end] === '(';
  const tag = tagBefore(fragment, offset);
  const last = tag.at(-1);
  if (!last) {
    const word = treasureDataWordAt(site);
    const choices = word
      ? TREASURE_DATA_FUNCTIONS.map((entity) => entityChoice(context, entity, isCalledAfter(word)))
      : [];
    return word && { span: fragment.toFile(word), choices };
  }
  if (last.type === 'string' && touches(insideQuotes(source, last), offset))
    return completeString(context, site, last);
  const isInWord = (last.type === 'symbol' || last.type === 'int') && offset <= last.end;
  const word = isInWord ? last : { start: offset, end: offset };
  const before = isInWord ? tag.slice(0, -1) : tag;
  return { span: fragment.toFile(word), choices: choicesAfter(context, site, before, word) };
}

function completeString(context: CompletionContext, site: Site, token: Token): Completions | undefined {
  const { fragment, offset } = site;
  const [around] = callsAround(site);
  // Offer no names inside a string that is only part of a concatenation.
  const isWhole = ['FunCall', 'Keyword', 'Pair'].includes(site.path.at(-2)?.typename ?? '');
  const choices = around && isWhole ? stringChoices(context, site, around) : undefined;
  const inside = insideQuotes(fragment.source, token);
  // A string that is still open takes in whatever follows on its line.
  const end = offset + fragment.source.slice(offset, inside.end).search(/[\s,)}]|$/);
  return choices && { span: fragment.toFile({ start: inside.start, end }), choices };
}

function choicesAfter(context: CompletionContext, site: Site, before: Token[], word: Range): Choice[] {
  const [previous, earlier] = [before.at(-1), before.at(-2)];
  const isCalled = site.fragment.source[word.end] === '(';
  const offered = (entities: Entity[]): Choice[] =>
    entities.map((entity) => ({ ...entityChoice(context, entity, isCalled), rank: rankOf(entity) }));
  if (!previous) return [];
  if (previous.type === 'block-start') return tagChoices(site, previous);
  const written = previous.type === 'string' ? '' : previous.value;
  if (written === '|' || (written === 'filter' && before.length === 2)) return offered(filters());
  if (written === 'is' || (written === 'not' && earlier?.value === 'is')) return offered(tests());
  if (written === '.') {
    const attribute = site.path.findLast((node): node is Syntax.Attribute => node.typename === 'Attribute');
    const members = attribute ? membersOf(site, attribute.target) : [];
    // Keep the order of `membersOf`, which puts the members that we document first.
    return offered(members).map((choice, index) =>
      members[index]?.macro ? choice : { ...choice, rank: index },
    );
  }
  if (isNewName(before)) return [];
  if (endsOperand(before)) return keywords(OPERATOR_WORDS);

  const [around] = callsAround(site);
  const startsArgument = around !== undefined && (around.argument?.start ?? word.start) >= word.start;
  if (startsArgument && around.call.typename === 'FunCall' && calleeOf(around.call) === 'config')
    return keysFor(context, site, around.call).map((choice) => asKeyword(choice, around));
  const startsValue =
    startsArgument || (written === '=' && around?.argument?.typename === 'Keyword') || written === ':';
  const strings = around && startsValue ? (stringChoices(context, site, around) ?? []) : [];
  return [
    ...strings.map(quoted),
    ...(startsArgument ? parameterChoices(site, around) : []),
    ...offered(namesAt(site)),
    ...packageMacros(context, site, isCalled),
    ...keywords(['true', 'false', 'none', 'not']),
  ];
}

const OPERATOR_WORDS = ['and', 'or', 'not', 'in', 'is', 'if', 'else'];

function endsOperand(before: Token[]): boolean {
  const { type, value } = before.at(-1) as Token;
  const isTagName = before.length === 2 && before[0]?.type === 'block-start';
  if (type === 'symbol') return !isTagName && !OPERATOR_WORDS.includes(value);
  return type === 'operator' ? ')]}'.includes(value) : type !== 'comma' && type !== 'variable-start';
}

/** Whether the cursor is on a name that a `set`, a `for` or a definition declares. */
function isNewName(before: Token[]): boolean {
  const [opener, tag, ...rest] = before;
  if (opener?.type !== 'block-start') return false;
  const has = (value: string): boolean =>
    rest.some((token) => token.type !== 'string' && token.value === value);
  if (tag?.value === 'set') return !has('=');
  if (tag?.value === 'for') return !has('in') && (rest.length === 0 || rest.at(-1)?.type === 'comma');
  return (
    ['macro', 'test', 'materialization', 'snapshot', 'docs'].includes(tag?.value ?? '') &&
    before.at(-1)?.value !== '='
  );
}

function parameterChoices(site: Site, around: CallSite): Choice[] {
  const entity = entityOf(site, calledNode(around));
  const { call, argument } = around;
  const others = call.args.filter((each) => each !== argument);
  const named = others.flatMap((each) => (each.typename === 'Keyword' ? [each.name] : []));
  const given = positionalArguments({ args: call.args.slice(0, around.index) }).length;
  const parameters = entity ? (documented(site.project, entity).parameters ?? []) : [];
  // These functions take names only by position, and the first may be a package's.
  const takesNames =
    entity?.kind === 'function' && ['ref', 'source', 'doc', 'function'].includes(entity.name);
  return (
    takesNames ? parameters.filter(({ isOptional }) => isOptional && given > 0) : parameters.slice(given)
  )
    .filter(({ name }) => !name.startsWith('*') && !named.includes(name))
    .map(({ name, defaultSource, summary }) =>
      asKeyword(
        { label: name, kind: 'key', note: defaultSource, rank: -1, describe: (write) => write.text(summary) },
        around,
      ),
    );
}

function asKeyword(choice: Choice, { argument }: CallSite): Choice {
  return argument?.typename === 'Keyword'
    ? choice
    : { ...choice, suffix: '=', text: `${choice.label}=`, opens: 'suggestions' };
}

function quoted(choice: Choice): Choice {
  const isBare = choice.kind === 'keyword' || /^\d+$/.test(choice.label);
  const label = isBare ? choice.label : `'${choice.label}'`;
  return { ...choice, label, rank: (choice.rank ?? 0) - 100 };
}

/** Offers `package.macro` for other packages' macros, so that typing the macro's name finds it. */
function packageMacros(context: CompletionContext, site: Site, isCalled: boolean): Choice[] {
  const macros = seesMacros(site) ? site.project.macros() : [];
  return macros
    .filter(
      ({ owner, kind, name }) =>
        owner.kind === 'installed' &&
        owner.name !== context.packageName &&
        kind === 'macro' &&
        !isInternal(name),
    )
    .map((macro) => ({
      ...entityChoice(context, macroEntity(macro), isCalled, `${macro.packageName}.${macro.name}`),
      rank: 4,
    }));
}

function rankOf({ kind, macro, name }: Entity): number {
  if (!macro) return kind === 'local' ? 0 : 1;
  return isInternal(name) ? 5 : macro.owner.kind === 'builtin' ? 3 : 2;
}

/** A helper, or an implementation that is reached through `adapter.dispatch`. */
function isInternal(name: string): boolean {
  return name.startsWith('_') || name.includes('__');
}

function keywords(words: readonly string[]): Choice[] {
  return words.map((label) => ({ label, kind: 'keyword', rank: 3 }));
}
