import { children, type Range, type Syntax } from '../../jinja';

/** A name that a template binds. Its range is that of the name. */
export interface Local extends Range {
  name: string;
  /** The `set`, `for`, `with`, macro or `call` that binds it. */
  binder: Syntax.Node;
  /** Where the name means this variable. Assignments to one variable share their `scope`. */
  visible: Range;
  scope: Syntax.Node;
  /** For a plain `set` or `with`, what is assigned; for a parameter, its default. */
  value?: Syntax.Expression;
  /** Jinja binds the name itself, as with `loop`. The range is then the binder's opening tag. */
  isImplicit?: boolean;
}

export function localsOf(root: Syntax.Root): Local[] {
  const locals: Local[] = [];
  const visit = (node: Syntax.Node, scope: Syntax.Node): void => {
    const bind = (
      target: Syntax.Expression,
      within: Syntax.Node,
      from: number,
      value?: Syntax.Expression,
    ): void => {
      if (target.typename === 'Group') for (const part of target.children) bind(part, within, from);
      if (target.typename !== 'Symbol' || !target.value) return;
      const { value: name, start, end } = target;
      const visible = { start: from, end: within.end };
      locals.push({ name, start, end, binder: node, scope: within, visible, value });
    };
    const bindImplicit = (body: Syntax.NodeList, ...names: string[]): void => {
      const shared = { start: node.start, end: body.start, binder: node, scope: body, visible: body };
      for (const name of names) locals.push({ ...shared, name, isImplicit: true });
    };
    if (node.typename === 'Set') {
      bind(node.target, scope, node.end, node.value);
    } else if (node.typename === 'For') {
      bind(node.name, node.body, node.cond?.start ?? node.body.start);
      bindImplicit(node.body, 'loop');
    } else if (node.typename === 'With') {
      for (const { key, value } of node.bindings) bind(key, node.body, node.body.start, value);
    } else if (node.typename === 'Macro' || node.typename === 'CallBlock') {
      const isWritten = node.typename === 'CallBlock' || node.tag !== 'materialization';
      for (const { name, nameStart: start, end: from, default: value } of isWritten ? node.args : []) {
        const visible = { start: from, end: node.body.end };
        const local = { name, start, end: start + name.length, binder: node, scope: node.body, visible };
        if (name) locals.push({ ...local, value: value ?? undefined });
      }
      if (node.typename === 'Macro') bindImplicit(node.body, 'varargs', 'kwargs', 'caller');
    }
    for (const child of children(node)) {
      const opensScope = child.typename === 'NodeList' && node.typename !== 'If';
      visit(child, opensScope ? child : scope);
    }
  };
  visit(root, root);
  return locals;
}

/** The binding that a name has at an offset, which may be that of the binding itself. */
export function localAt(locals: readonly Local[], name: string, offset: number): Local | undefined {
  let found: Local | undefined;
  for (const local of locals) {
    if (local.name !== name) continue;
    if (!local.isImplicit && local.start <= offset && offset <= local.end) return local;
    if (isVisible(local, offset) && local.visible.start >= (found?.visible.start ?? 0)) found = local;
  }
  return found;
}

export function isVisible({ visible }: Local, offset: number): boolean {
  return visible.start <= offset && offset <= visible.end;
}
