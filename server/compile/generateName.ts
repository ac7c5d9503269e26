import { JinjaError, NO_KWARGS, PyObject, type Value } from '../jinja';
import { MemoMap, placeOf, ProblemError, problemFrom, startOf } from '../project';
import type { IndexedMacro, Indexes, Node, Problem, Renderer } from '../project';
import { Context } from './context/context';
import { NodeObject } from './context/nodeDicts';
import { RENDER_BUDGET_MS, type Scheduler } from './scheduler';

/** Why a node's relation is not known. A `ref` to such a node fails, as any name for it would be a guess. */
export const namingProblems = new WeakMap<Node, Problem>();

/** Runs `generate_schema_name` and its kin. One that never looks at its node runs once for all nodes. */
export function nameGenerator(indexes: Indexes, scheduler: Scheduler): Renderer['generateName'] {
  const run = (macro: IndexedMacro, custom: Value, node: Value): Value => {
    const owner = macro.owner.kind === 'installed' ? macro.packageName : undefined;
    return new Context(indexes, { packageName: owner }).bind(macro).call([custom, node], NO_KWARGS);
  };
  const forAnyNode = new MemoMap((key) => {
    const [component, packageName, custom] = JSON.parse(key) as [string, string, string | null];
    const macro = indexes.macros.nameGenerator(component, packageName);
    try {
      return macro ? scheduler.limit(RENDER_BUDGET_MS, () => run(macro, custom, ANY_NODE)) : custom;
    } catch (thrown) {
      // A macro that fails or is slow is run for each node, which locates the fault.
      if (thrown !== ANY_NODE && !(thrown instanceof JinjaError)) throw thrown;
      return undefined;
    }
  });
  return (component, custom, node) => {
    const macro = indexes.macros.nameGenerator(component, node.packageName);
    if (!macro) return custom;
    // An alias is each node's own, so there is nothing to share.
    const isShared = component !== 'alias' && (custom === null || typeof custom === 'string');
    const shared = isShared
      ? forAnyNode.get(JSON.stringify([component, node.packageName, custom]))
      : undefined;
    if (shared !== undefined) return shared;
    const render = (): Naming => {
      try {
        return { name: run(macro, custom, new NodeObject(indexes, node)) };
      } catch (error) {
        return { problem: locate(error, macro, node) };
      }
    };
    try {
      const naming = scheduler.run({ node, part: component }, render);
      if ('name' in naming) return naming.name;
      throw new ProblemError(naming.problem);
    } catch (error) {
      namingProblems.set(node, problemFrom(error, placeOf(node)));
      throw error;
    }
  };
}

type Naming = { name: Value } | { problem: Problem };

/** A mistake in the project's own macro is reported once, there. An error that it raises is about the node. */
function locate(error: unknown, macro: IndexedMacro, node: Node): Problem {
  const isRaised = error instanceof JinjaError && error.kind === 'raised';
  return problemFrom(error, macro.owner.kind === 'root' && !isRaised ? startOf(macro.file) : placeOf(node));
}

/** Ends the render at the first look inside it. It is no JinjaError, so no template catches it. */
class AnyNode extends PyObject {
  readonly typeName = 'Node';

  override getAttr(): never {
    throw this;
  }
}

const ANY_NODE = new AnyNode();
