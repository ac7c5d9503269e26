import { walk, type Range, type Syntax } from '../../jinja';
import {
  argumentOf,
  calleeOf,
  insideQuotes,
  keywordArgument,
  nameRange,
  positionalArguments,
  settingsOf,
  stringOf,
} from './calls';
import { localAt } from './locals';
import type { Fragment, Mention, SymbolKind } from './types';

/** Any free name may be a macro, so each is listed; resolving drops those that are something else. */
export function templateMentions(fragment: Fragment): Mention[] {
  const mentions: Mention[] = [];
  const { source, locals } = fragment;
  const calls = new Map<Syntax.Node, Syntax.FunCall>();
  const skipped = new Set<Syntax.Node>();
  const isFree = (node: Syntax.Node): node is Syntax.SymbolNode =>
    node.typename === 'Symbol' && node.value !== '' && !localAt(locals, node.value, node.start);
  const add = (kind: SymbolKind, name: string, range: Range, rest: Partial<Mention> = {}): void => {
    const span = fragment.toFile(range);
    mentions.push({ kind, role: 'use', name, span, isDynamic: false, fragment, ...rest });
  };

  const addArguments = (call: Syntax.FunCall): void => {
    const addName = (
      kind: SymbolKind,
      argument: Syntax.Node | undefined,
      owner?: Syntax.Expression,
      rest?: Partial<Mention>,
    ): void => {
      const written = argument ?? call.args.find(({ typename }) => typename === 'Spread');
      if (!written || (written.typename === 'Symbol' && written.value === '')) return;
      const name = stringOf(written);
      const isDynamic = name === undefined || (owner !== undefined && owner.typename !== 'Literal');
      const range = name === undefined ? written : insideQuotes(source, written);
      add(kind, name ?? '', range, { call, qualifier: stringOf(owner), isDynamic, ...rest });
    };
    const callee = calleeOf(call);
    const [first, second] = positionalArguments(call);
    const [named, owner] = second ? [second, first] : [first];
    switch (callee) {
      case 'ref':
      case 'function': {
        const given = keywordArgument(call, 'version', 'v');
        const version = given?.typename === 'Literal' && given.value ? String(given.value) : undefined;
        return addName('model', named, owner, { version, isFunction: callee === 'function' });
      }
      case 'source':
        addName('source', first);
        return addName('table', second, first);
      case 'doc':
        return addName('doc', named, owner);
      case 'var':
      case 'var.has_var': {
        const hasDefault = callee !== 'var' || argumentOf(call, 1, 'default') !== undefined;
        return addName('var', argumentOf(call, 0, 'var_name'), undefined, { hasDefault });
      }
      case 'adapter.dispatch':
        return addName('dispatch', argumentOf(call, 0, 'macro_name'), argumentOf(call, 1, 'macro_namespace'));
      case 'config':
        for (const { name, value } of settingsOf(source, call))
          if (name === 'materialized') addName('materialization', value);
    }
  };

  walk(fragment.tree, (node) => {
    if (skipped.has(node)) return;
    if (node.typename === 'FunCall') {
      calls.set(node.name, node);
      if (node.name.typename !== 'Symbol' || isFree(node.name)) addArguments(node);
    } else if (node.typename === 'Attribute' && isFree(node.target)) {
      skipped.add(node.target);
      if (node.name)
        add('macro', node.name, nameRange(node), { qualifier: node.target.value, call: calls.get(node) });
    } else if (isFree(node)) {
      add('macro', node.value, node, { call: calls.get(node) });
    } else if (node.typename === 'Macro') {
      skipped.add(node.name);
      const definition = { role: 'definition', qualifier: node.adapter } as const;
      if (node.name.value) add(KIND_OF_TAG[node.tag], node.name.value, node.name, definition);
    } else if (node.typename === 'Snapshot') {
      add('model', node.name, nameRange(node), { role: 'definition' });
    }
  });
  return mentions;
}

const KIND_OF_TAG: Record<Syntax.MacroTag, SymbolKind> = {
  macro: 'macro',
  test: 'test',
  data_test: 'test',
  materialization: 'materialization',
  docs: 'doc',
};
