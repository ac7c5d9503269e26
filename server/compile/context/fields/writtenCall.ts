import { Dict, parseTemplate, repr, unsupported, walk, type Syntax, type Value } from '../../../jinja';

/**
 * The keywords of the first `config()` in a template, as dbt 1.12 keeps them: a literal as its value, and any
 * other expression as text.
 */
export function writtenCall(code: string): Dict {
  let first: Syntax.FunCall | undefined;
  walk(parseTemplate(code).tree, (node) => {
    if (node.typename === 'FunCall' && node.name.typename === 'Symbol' && node.name.value === 'config')
      first ??= node;
    return !first;
  });
  return new Dict(first?.args.filter(isKeyword).map(({ name, value }) => [name, valueOf(value)]));
}

function valueOf(node: Syntax.Expression): Value {
  switch (node.typename) {
    case 'Literal':
      return node.value;
    case 'Array':
    case 'Group':
      return node.children.map(valueOf);
    case 'Dict':
      return new Dict(node.children.map(({ key, value }) => [valueOf(key), valueOf(value)]));
    case 'Neg': {
      const inner = valueOf(node.target);
      return typeof inner === 'bigint' || typeof inner === 'number' ? -inner : textOf(node);
    }
    default:
      return textOf(node);
  }
}

function textOf(node: Syntax.Node): string {
  const list = (items: readonly Syntax.Node[], separator = ', '): string => items.map(textOf).join(separator);
  switch (node.typename) {
    case 'Literal':
      return repr(node.value);
    case 'Symbol':
      return node.value;
    case 'FunCall':
      return `${textOf(node.name)}(${list(node.args)})`;
    case 'Keyword':
      return `${node.name}=${textOf(node.value)}`;
    case 'Spread':
      return (node.isMapping ? '**' : '*') + textOf(node.value);
    case 'Array':
      return `[${list(node.children)}]`;
    case 'Group':
      return `(${list(node.children)}${node.children.length === 1 ? ',' : ''})`;
    case 'Dict':
      return `{${list(node.children)}}`;
    case 'Pair':
      return list([node.key, node.value], ': ');
    case 'Attribute':
      return `${textOf(node.target)}.${node.name}`;
    case 'LookupVal':
      return `${textOf(node.target)}[${textOf(node.val)}]`;
    case 'Concat':
      return list(node.children, ' ~ ');
    case 'Compare':
      return list([node.expr, ...node.ops], ' ');
    case 'CompareOperand':
      return `${node.type} ${textOf(node.expr)}`;
    case 'Not':
      return `not ${textOf(node.target)}`;
    case 'Neg':
      return `-${textOf(node.target)}`;
    case 'And':
    case 'Or':
      return list([node.left, node.right], ` ${node.typename.toLowerCase()} `);
    default:
      return treeOf(node);
  }
}

/** For an expression that dbt cannot write out, such as a filter, it keeps what Python prints for Jinja's tree. */
function treeOf(node: Syntax.Node | null | undefined): string {
  if (!node) return 'None';
  const list = (items: readonly Syntax.Node[]): string => `[${items.map(treeOf).join(', ')}]`;
  const argumentsOf = (args: readonly Syntax.Argument[]): string => {
    const spreads = args.filter((arg) => arg.typename === 'Spread');
    const [items, keywords] = [false, true].map((wanted) =>
      spreads.find(({ isMapping }) => isMapping === wanted),
    );
    const plain = args.filter((arg) => arg.typename !== 'Spread' && !isKeyword(arg));
    const dynamic = `dyn_args=${treeOf(items?.value)}, dyn_kwargs=${treeOf(keywords?.value)}`;
    return `args=${list(plain)}, kwargs=${list(args.filter(isKeyword))}, ${dynamic}`;
  };
  switch (node.typename) {
    case 'Literal':
      return `Const(value=${repr(node.value)})`;
    case 'Symbol':
      return `Name(name=${repr(node.value)}, ctx='load')`;
    case 'FunCall':
      return `Call(node=${treeOf(node.name)}, ${argumentsOf(node.args)})`;
    case 'Filter':
    case 'Is':
      return `${node.typename === 'Is' ? 'Test' : 'Filter'}(node=${treeOf(node.target)}, name=${repr(node.name)}, ${argumentsOf(node.args)})`;
    case 'Keyword':
      return `Keyword(key=${repr(node.name)}, value=${treeOf(node.value)})`;
    case 'Array':
      return `List(items=${list(node.children)})`;
    case 'Group':
      return `Tuple(items=${list(node.children)}, ctx='load')`;
    case 'Dict':
      return `Dict(items=${list(node.children)})`;
    case 'Pair':
      return `Pair(key=${treeOf(node.key)}, value=${treeOf(node.value)})`;
    case 'Attribute':
      return `Getattr(node=${treeOf(node.target)}, attr=${repr(node.name)}, ctx='load')`;
    case 'LookupVal':
      return `Getitem(node=${treeOf(node.target)}, arg=${treeOf(node.val)}, ctx='load')`;
    case 'Slice':
      return `Slice(start=${treeOf(node.lower)}, stop=${treeOf(node.upper)}, step=${treeOf(node.step)})`;
    case 'Concat':
      return `Concat(nodes=${list(node.children)})`;
    case 'Compare':
      return `Compare(expr=${treeOf(node.expr)}, ops=${list(node.ops)})`;
    case 'CompareOperand':
      return `Operand(op='${COMPARISONS[node.type]}', expr=${treeOf(node.expr)})`;
    case 'InlineIf':
      return `CondExpr(test=${treeOf(node.cond)}, expr1=${treeOf(node.body)}, expr2=${treeOf(node.else_)})`;
    case 'Not':
    case 'Neg':
    case 'Pos':
      return `${node.typename}(node=${treeOf(node.target)})`;
    default:
      if (!('left' in node)) throw unsupported(`printing Jinja's ${node.typename}`);
      return `${node.typename}(left=${treeOf(node.left)}, right=${treeOf(node.right)})`;
  }
}

const COMPARISONS: Record<Syntax.Comparison, string> = {
  '==': 'eq',
  '!=': 'ne',
  '<': 'lt',
  '<=': 'lteq',
  '>': 'gt',
  '>=': 'gteq',
  in: 'in',
  'not in': 'notin',
};

function isKeyword(arg: Syntax.Argument): arg is Syntax.Keyword {
  return arg.typename === 'Keyword';
}
