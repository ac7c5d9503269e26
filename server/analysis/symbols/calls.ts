import type { Range, Syntax } from '../../jinja';

/** `a.b.c` as written, or undefined for any other expression. */
export function dottedName(node: Syntax.Node): string | undefined {
  if (node.typename === 'Symbol') return node.value;
  const owner = node.typename === 'Attribute' ? dottedName(node.target) : undefined;
  return owner === undefined ? undefined : `${owner}.${(node as Syntax.Attribute).name}`;
}

/** The name of what is called; `builtins.ref` is `ref`. */
export function calleeOf(call: Syntax.FunCall): string | undefined {
  return dottedName(call.name)?.replace(/^builtins\./, '');
}

export function positionalArguments({ args }: Pick<Syntax.FunCall, 'args'>): Syntax.Expression[] {
  return args.filter((each) => each.typename !== 'Keyword' && each.typename !== 'Spread');
}

export function keywordArgument(call: Syntax.FunCall, ...names: string[]): Syntax.Expression | undefined {
  return call.args.find(
    (each): each is Syntax.Keyword => each.typename === 'Keyword' && names.includes(each.name),
  )?.value;
}

export function argumentOf(call: Syntax.FunCall, index: number, name: string): Syntax.Expression | undefined {
  return positionalArguments(call)[index] ?? keywordArgument(call, name);
}

export function stringOf(node: Syntax.Node | undefined): string | undefined {
  return node?.typename === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}

/** A string literal without its quotes, of which a half-typed one has only the first. */
export function insideQuotes(source: string, { start, end }: Range): Range {
  const isClosed = end > start + 1 && (source[end - 1] === "'" || source[end - 1] === '"');
  return { start: start + 1, end: isClosed ? end - 1 : end };
}

export function nameRange({ name, nameStart }: { name: string; nameStart: number }): Range {
  return { start: nameStart, end: nameStart + name.length };
}

export function touches({ start, end }: Range, offset: number): boolean {
  return start <= offset && offset <= end;
}

export interface Setting {
  name: string;
  key: Range;
  value: Syntax.Expression;
}

/** What a `config()` call sets, by keyword or in a dict. */
export function settingsOf(source: string, call: Syntax.FunCall): Setting[] {
  return call.args.flatMap((argument): Setting[] => {
    if (argument.typename === 'Keyword')
      return [{ name: argument.name, key: nameRange(argument), value: argument.value }];
    const dict = argument.typename === 'Spread' ? argument.value : argument;
    return (dict.typename === 'Dict' ? dict.children : []).flatMap(({ key, value }) => {
      const name = stringOf(key);
      return name === undefined ? [] : [{ name, key: insideQuotes(source, key), value }];
    });
  });
}

export function isHookKey(key: string | number | undefined): boolean {
  return /^[+ ]*(?:pre|post)[-_]hook$/.test(String(key));
}
