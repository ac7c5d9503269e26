import type { Syntax } from '../../jinja';
import { nameRange } from '../../analysis/symbols/calls';
import type { Site } from './site';

/** A place between the brackets of a call or a filter. */
export interface CallSite {
  call: Syntax.FunCall | Syntax.Filter;
  /** How many arguments come before it. */
  index: number;
  /** Absent where nothing is written yet. */
  argument?: Syntax.Argument;
}

/** The calls whose brackets contain the cursor, innermost first. */
export function callsAround({ path, offset, fragment: { source } }: Site): CallSite[] {
  return path.toReversed().flatMap((call): CallSite[] => {
    if (call.typename !== 'FunCall' && call.typename !== 'Filter') return [];
    const nameEnd = call.typename === 'FunCall' ? call.name.end : nameRange(call).end;
    const isClosed = source[call.end - 1] === ')' && call.args.at(-1)?.end !== call.end;
    if (!/^[\s)]*\(/.test(source.slice(nameEnd, offset)) || (isClosed && offset >= call.end)) return [];
    const index = call.args.filter(({ end }) => source.slice(end, offset).includes(',')).length;
    const argument = call.args[index];
    return [{ call, index, argument: argument && argument.start <= offset ? argument : undefined }];
  });
}

/** The callee's syntax node, in the form that `entityOf` takes. */
export function calledNode({ call }: CallSite): Syntax.Node {
  return call.typename === 'FunCall' ? call.name : call;
}
