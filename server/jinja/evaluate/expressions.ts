/** Turns expressions into closures. */
import { JinjaError, unsupported } from '../errors';
import { CONTEXT_FILTERS, FILTERS } from '../library/filters';
import { Markup } from '../library/markup';
import { TESTS } from '../library/tests';
import { checkStringLength } from '../limits';
import { getAttr, getItem } from '../python/attributes';
import { Dict, Tuple } from '../python/collections';
import { applySign, COMPARISONS, OPERATORS } from '../python/operators';
import { counted, str, truthy } from '../python/protocols';
import { slice } from '../python/sequences';
import { Undefined } from '../python/undefined';
import type * as Syntax from '../syntax/nodes';
import type { Evaluate } from './activation';
import { callAt, compileArguments, evaluateAll } from './calls';
import type { Frame } from './frame';
import { NATIVE_FILTERS } from './native';
import { compileVariable } from './variables';

const SYMBOLS = { Add: '+', Sub: '-', Mul: '*', Div: '/', FloorDiv: '//', Mod: '%', Pow: '**' } as const;

/** Filters that act differently under `autoescape`. */
const ESCAPING_FILTERS = new Set(['join', 'replace', 'xmlattr']);

/** The text of a `Capture`, which its statement leaves in a variable that templates cannot name. */
export const CAPTURED = '<captured>';

export function compileExpression(node: Syntax.Expression, frame: Frame): Evaluate {
  const evaluate = compileNode(node, frame);
  if (!frame.options.isNative || !usesContext(node)) return evaluate;
  return (activation) => {
    activation.usedContext = true;
    return evaluate(activation);
  };
}

function usesContext(node: Syntax.Expression): boolean {
  if (node.typename === 'Filter') return CONTEXT_FILTERS.has(node.name);
  return node.typename === 'Symbol' || node.typename === 'FunCall';
}

function compileNode(node: Syntax.Expression, frame: Frame): Evaluate {
  switch (node.typename) {
    case 'Literal': {
      const { value } = node;
      return () => value;
    }
    case 'Symbol':
      return compileVariable(node.value, frame);
    case 'Capture':
      return compileVariable(CAPTURED, frame);
    case 'Array':
    case 'Group':
      return compileSequence(node, frame);
    case 'Dict':
      return compileDict(node, frame);
    case 'Attribute':
      return compileAttribute(node, frame);
    case 'LookupVal':
      return node.val.typename === 'Slice' ? compileSlice(node, node.val, frame) : compileItem(node, frame);
    case 'Slice':
      throw frame.syntaxError('A slice must stand alone between its brackets', node);
    case 'FunCall':
      return compileCall(node, frame);
    case 'Filter':
    case 'Is':
      return compileFilterOrTest(node, frame);
    case 'Not':
    case 'Neg':
    case 'Pos':
      return compileUnary(node, frame);
    case 'Concat':
      return compileConcat(node, frame);
    case 'Compare':
      return compileCompare(node, frame);
    case 'InlineIf':
      return frame.conditionally(() => compileInlineIf(node, frame));
    default:
      return compileBinary(node, frame);
  }
}

function compileSequence(node: Syntax.Sequence, frame: Frame): Evaluate {
  const items = node.children.map((child) => compileExpression(child, frame));
  if (node.typename === 'Array') return (activation) => evaluateAll(items, activation);
  return (activation) => new Tuple(evaluateAll(items, activation));
}

function compileDict(node: Syntax.DictNode, frame: Frame): Evaluate {
  const pairs = node.children.map((pair) => ({
    key: compileExpression(pair.key, frame),
    value: compileExpression(pair.value, frame),
  }));
  return (activation) => {
    const dict = new Dict();
    for (const pair of pairs) {
      const key = pair.key(activation);
      const value = pair.value(activation);
      activation.at = node;
      dict.set(key, value);
    }
    return dict;
  };
}

function compileAttribute(node: Syntax.Attribute, frame: Frame): Evaluate {
  const target = compileExpression(node.target, frame);
  const { name } = node;
  return (activation) => {
    const value = target(activation);
    activation.at = node;
    return getAttr(value, name, activation.environment.isLenient);
  };
}

function compileItem(node: Syntax.LookupVal, frame: Frame): Evaluate {
  const target = compileExpression(node.target, frame);
  const key = compileExpression(node.val, frame);
  return (activation) => {
    const container = target(activation);
    const index = key(activation);
    activation.at = node;
    return getItem(container, index, activation.environment.isLenient);
  };
}

function compileSlice(node: Syntax.LookupVal, { lower, upper, step }: Syntax.Slice, frame: Frame): Evaluate {
  const target = compileExpression(node.target, frame);
  const bounds = [lower, upper, step].map((bound): Evaluate =>
    bound ? compileExpression(bound, frame) : () => null,
  );
  return (activation) => {
    const sequence = target(activation);
    const values = evaluateAll(bounds, activation);
    activation.at = node;
    return slice(sequence, values);
  };
}

function compileCall(node: Syntax.FunCall, frame: Frame): Evaluate {
  const callee = compileExpression(node.name, frame);
  const args = compileArguments(node.args, frame, compileExpression);
  return (activation) =>
    callAt(node, activation, callee(activation), args.positional(activation), args.keywords(activation));
}

function compileFilterOrTest(node: Syntax.Filter | Syntax.Is, frame: Frame): Evaluate {
  const { name } = node;
  const isFilter = node.typename === 'Filter';
  const nativeFilter = frame.options.isNative ? NATIVE_FILTERS.get(name) : undefined;
  const apply = isFilter ? (nativeFilter ?? FILTERS.get(name)) : TESTS.get(name);
  const unknown = `No ${isFilter ? 'filter' : 'test'} named '${name}'`;
  if (!apply && !frame.isConditional) {
    throw frame.syntaxError(unknown, { start: node.nameStart, end: node.nameStart + name.length });
  }
  const isRefused = frame.escapes && isFilter && ESCAPING_FILTERS.has(name);
  const target = compileExpression(node.target, frame);
  const args = compileArguments(node.args, frame, compileExpression);
  return (activation) => {
    const value = target(activation);
    const positional = args.positional(activation);
    const keywords = args.keywords(activation);
    activation.at = node;
    if (!apply) throw new JinjaError('syntax', unknown);
    if (isRefused) throw unsupported(`the filter '${name}' inside autoescape`);
    return apply(counted(value), positional, keywords, activation.environment.isLenient);
  };
}

function compileUnary(node: Syntax.Unary, frame: Frame): Evaluate {
  const target = compileExpression(node.target, frame);
  if (node.typename === 'Not') return (activation) => !truthy(target(activation));
  const sign = node.typename === 'Neg' ? '-' : '+';
  return (activation) => {
    const value = target(activation);
    activation.at = node;
    return applySign(sign, value);
  };
}

function compileBinary(node: Syntax.Binary, frame: Frame): Evaluate {
  const left = compileExpression(node.left, frame);
  const right = compileExpression(node.right, frame);
  if (node.typename === 'And' || node.typename === 'Or') {
    const stopsWhen = node.typename === 'Or';
    return (activation) => {
      const value = left(activation);
      return truthy(value) === stopsWhen ? value : right(activation);
    };
  }
  const operate = OPERATORS[SYMBOLS[node.typename]];
  return (activation) => {
    const first = left(activation);
    const second = right(activation);
    activation.at = node;
    return operate(first, second);
  };
}

function compileConcat(node: Syntax.Concat, frame: Frame): Evaluate {
  const parts = node.children.map((child) => compileExpression(child, frame));
  const { escapes } = frame;
  return (activation) => {
    const values = evaluateAll(parts, activation);
    activation.at = node;
    if (escapes && values.some((value) => value instanceof Markup)) {
      throw unsupported("joining safe text with '~' inside autoescape");
    }
    let text = '';
    for (const value of values) {
      text += str(value);
      checkStringLength(text.length);
    }
    return text;
  };
}

function compileCompare(node: Syntax.Compare, frame: Frame): Evaluate {
  const first = compileExpression(node.expr, frame);
  const links = node.ops.map(({ type, expr }) => ({
    holds: COMPARISONS[type],
    operand: compileExpression(expr, frame),
  }));
  return (activation) => {
    let left = first(activation);
    for (const { holds, operand } of links) {
      const right = operand(activation);
      activation.at = node;
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

function compileInlineIf(node: Syntax.InlineIf, frame: Frame): Evaluate {
  const condition = compileExpression(node.cond, frame);
  const body = compileExpression(node.body, frame);
  const otherwise: Evaluate = node.else_
    ? compileExpression(node.else_, frame)
    : () =>
        new Undefined(
          undefined,
          'the inline if-expression evaluated to false and no else section was defined',
        );
  return (activation) => (truthy(condition(activation)) ? body(activation) : otherwise(activation));
}
