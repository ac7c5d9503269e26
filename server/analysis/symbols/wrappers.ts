import { isDeepStrictEqual } from 'node:util';
import { type Syntax, walk } from '../../jinja';
import { type IndexedMacro, MemoMap, type Project } from '../../project';
import { argumentOf, calleeOf, insideQuotes, keywordArgument, positionalArguments, stringOf } from './calls';
import { type Local, localAt, localsOf } from './locals';
import type { Mention } from './types';

/** A parameter of a macro that reaches `ref` or `source` unchanged, and so names a node. */
export interface Forwarding {
  kind: 'model' | 'source' | 'table';
  name: Parameter;
  /** The package of a model, or the source of a table. */
  qualifier?: Input;
  version?: Input;
}

/** A constant, a parameter, or null for a value that is computed. */
type Input = string | Parameter | null;

interface Parameter {
  index: number;
  keyword: string;
  defaultValue?: Input;
  /** The parameter takes a list of names. */
  isList?: boolean;
  /** The macro uses it for something else too. */
  isShared?: boolean;
}

/** Finds the macros that wrap `ref` or `source`, directly, through other macros or through dispatch. */
export class Wrappers {
  // Compared by value, so that an edit to a macro's body leaves the mentions in its callers valid.
  private readonly byName = new MemoMap((key) => {
    const [callee = '', packageName = ''] = key.split(' ');
    return this.ofMacro(this.macroNamed(callee, packageName), []);
  }, isDeepStrictEqual);

  constructor(private readonly project: Project) {}

  /** Empty unless the call is to a wrapper. An override of `ref` or `source` is read as the original. */
  forwardings(call: Syntax.FunCall, packageName: string): readonly Forwarding[] {
    const callee = calleeOf(call);
    return !callee || direct(call) ? [] : this.byName.get(`${callee} ${packageName}`);
  }

  /** The names that a call of a macro passes on to `ref` or `source`. */
  mentionsIn({ kind, call, fragment }: Mention, packageName: string): Mention[] {
    if (kind !== 'macro' || !call || !fragment || call.args.length === 0) return [];
    const mentions = this.forwardings(call, packageName).flatMap((forwarding) => {
      const [qualifier, version] = [valueIn(call, forwarding.qualifier), valueIn(call, forwarding.version)];
      if (qualifier === null) return [];
      const { index, keyword, isList, isShared = false } = forwarding.name;
      const given = argumentOf(call, index, keyword);
      const literals = isList ? (given?.typename === 'Array' ? given.children : []) : [given];
      return literals.flatMap((literal): Mention[] => {
        const name = stringOf(literal);
        if (!literal || name === undefined) return [];
        const span = fragment.toFile(insideQuotes(fragment.source, literal));
        const named = { kind: forwarding.kind, name, qualifier, version: version ?? undefined };
        return [{ ...named, role: 'use', span, isDynamic: false, fragment, call, wrapper: { isShared } }];
      });
    });
    const identity = ({ kind: each, span, qualifier }: Mention): string =>
      `${each} ${span.start} ${qualifier}`;
    return [...new Map(mentions.map((mention) => [identity(mention), mention])).values()];
  }

  private ofMacro(macro: IndexedMacro | undefined, callers: readonly IndexedMacro[]): Forwarding[] {
    if (!macro || macro.owner.kind === 'builtin' || callers.includes(macro)) return [];
    const { tree } = macro.template;
    const definition = tree.children.find((node) => node.typename === 'Macro');
    if (!definition || definition.args.length === 0 || callers.length > MAX_NESTING) return [];
    const locals = localsOf(tree);
    const uses: (Local | undefined)[] = [];
    const calls: Syntax.FunCall[] = [];
    walk(definition.body, (node) => {
      if (node.typename === 'FunCall') calls.push(node);
      if (node.typename !== 'Symbol') return;
      const local = localAt(locals, node.value, node.start);
      if (local?.start !== node.start) uses.push(local);
    });

    const inputOf = (node: Syntax.Node): Input | undefined => {
      if (node.typename !== 'Symbol') return constantOf(node);
      const local = localAt(locals, node.value, node.start);
      const isShared = uses.filter((each) => each === local).length > 1;
      if (local?.binder === definition && !local.isImplicit) {
        const index = definition.args.findIndex(({ name }) => name === local.name);
        return { index, keyword: local.name, defaultValue: local.value && constantOf(local.value), isShared };
      }
      const loop =
        local?.binder.typename === 'For' && local.binder.name.typename === 'Symbol' && local.binder;
      const list = loop && !local.isImplicit ? inputOf(loop.arr) : null;
      return isParameter(list) ? combined(list, { isList: true, isShared }) : null;
    };

    return calls.flatMap((call) => {
      const passed = call.args.map((each) => (each.typename === 'Keyword' ? each.value : each));
      if (!passed.some((each) => isParameter(inputOf(each)))) return [];
      const outer = (input: Input | undefined): Input | undefined => {
        if (!isParameter(input)) return input;
        const given = argumentOf(call, input.index, input.keyword);
        const found = given ? inputOf(given) : input.defaultValue;
        return isParameter(found) ? combined(found, input) : found;
      };
      const inner = direct(call) ?? this.ofMacro(this.calledBy(call, macro), [...callers, macro]);
      return inner.flatMap(({ kind, name, qualifier, version }) => {
        const own = outer(name);
        return isParameter(own)
          ? { kind, name: own, qualifier: outer(qualifier), version: outer(version) }
          : [];
      });
    });
  }

  private calledBy(call: Syntax.FunCall, { packageName }: IndexedMacro): IndexedMacro | undefined {
    const dispatch = call.name;
    if (dispatch.typename !== 'FunCall' || calleeOf(dispatch) !== 'adapter.dispatch')
      return this.macroNamed(calleeOf(call) ?? '', packageName);
    const name = stringOf(argumentOf(dispatch, 0, 'macro_name')) ?? '';
    const namespace = stringOf(argumentOf(dispatch, 1, 'macro_namespace'));
    return this.project.dispatchCandidates(name, namespace, packageName)[0];
  }

  private macroNamed(callee: string, packageName: string): IndexedMacro | undefined {
    const [name = '', qualifier] = callee.split('.').reverse();
    return this.project.findMacro(name, packageName, qualifier);
  }
}

/** What an input is in one call: undefined when it is absent, and null when it is computed. */
export function valueIn(call: Syntax.FunCall, input: Input | undefined): string | null | undefined {
  if (!isParameter(input)) return input;
  const given = argumentOf(call, input.index, input.keyword);
  return given ? constantOf(given) : valueIn(call, input.defaultValue);
}

const MAX_NESTING = 4;

/** The arguments of `ref` or `source` itself. Undefined for any other call. */
function direct(call: Syntax.FunCall): Forwarding[] | undefined {
  const [first, second] = [0, 1].map((index) => ({ index, keyword: '' })) as [Parameter, Parameter];
  if (calleeOf(call) === 'source') {
    return [
      { kind: 'source', name: first },
      { kind: 'table', name: second, qualifier: first },
    ];
  }
  if (calleeOf(call) !== 'ref') return undefined;
  const version = { index: Infinity, keyword: keywordArgument(call, 'v') ? 'v' : 'version' };
  const names = positionalArguments(call).length > 1 ? { name: second, qualifier: first } : { name: first };
  return [{ kind: 'model', ...names, version }];
}

function constantOf(node: Syntax.Node): string | null | undefined {
  if (node.typename !== 'Literal') return null;
  return node.value === null ? undefined : String(node.value);
}

function combined(outer: Parameter, inner: Pick<Parameter, 'isList' | 'isShared'>): Parameter {
  return { ...outer, isList: outer.isList || inner.isList, isShared: outer.isShared || inner.isShared };
}

function isParameter(input: Input | undefined): input is Parameter {
  return typeof input === 'object' && input !== null;
}
