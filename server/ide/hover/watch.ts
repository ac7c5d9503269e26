import { Builtin, JinjaError, walk, type Range, type Syntax, type Value } from '../../jinja';
import { deepCopy, type Node } from '../../project';
import type { Analysis } from '../../analysis';
import { nodeAround, type Site } from '../semantics/site';
import { touches } from '../../analysis/symbols/calls';
import { localAt } from '../../analysis/symbols/locals';

export interface Watched {
  /** One value for each evaluation of the expression, up to `MAX_VALUES`. */
  values: Value[];
  hasMore: boolean;
  /** Why there is no value, when the expression itself fails. */
  failure?: string;
  /** The template asked the warehouse something that has no answer yet. */
  isUncertain: boolean;
}

const MAX_VALUES = 3;
const WATCHER = '_headwater_watch';

/**
 * What an expression gives when its model is rendered, with the loops and variables around it in force.
 * Where the render never gets there, an expression that needs no variable is rendered alone.
 */
export function watch(analysis: Analysis, site: Site, expression: Syntax.Node): Watched | undefined {
  const { fragment } = site;
  const node = nodeOf(site, expression);
  if (!node) return undefined;
  const [code, base] = fragment.role === 'code' ? [node.rawCode, node.codeOffset ?? 0] : [fragment.source, 0];
  const repeats = site.path.some(({ typename }) => typename === 'For' || typename === 'Macro');
  const range = { start: expression.start - base, end: expression.end - base };
  const inPlace = render(analysis, node, code, range, repeats ? MAX_VALUES + 1 : 1);
  if (inPlace || usesLocals(site, expression)) return inPlace;
  const alone = fragment.source.slice(expression.start, expression.end);
  const start = '{{ '.length;
  return render(analysis, node, `{{ ${alone} }}`, { start, end: start + alone.length }, 1);
}

function nodeOf({ project, document, fragment }: Site, expression: Syntax.Node): Node | undefined {
  if (fragment.role !== 'code' && fragment.role !== 'hook') return undefined;
  if (document.kind === 'project')
    return project.nodesInFile(document.file).find(({ rawCode }) => rawCode === fragment.source);
  return nodeAround(project, document, fragment.toFile(expression).start);
}

function render(
  analysis: Analysis,
  node: Node,
  code: string,
  { start, end }: Range,
  enough: number,
): Watched | undefined {
  const call = `${WATCHER}((${code.slice(start, end)}))`;
  const rawCode = code.slice(0, start) + call + code.slice(end);
  const values: Value[] = [];
  const watcher = new Builtin(WATCHER, ([value = null]) => {
    // Copy the value, since the template may change a list afterwards.
    if (values.push(deepCopy(value)) >= enough)
      throw new JinjaError('limit', 'The rest need not be rendered.');
    return value;
  });
  const { unanswered, asksWarehouse, problem } = analysis.compiler.compile(
    { ...node, rawCode, codeOffset: 0, language: 'sql', problems: [] },
    { ...analysis.compileOptions(node), names: { [WATCHER]: watcher } },
  );
  const failedAt =
    problem && problem.code !== 'jinja-syntax' && 'start' in problem.place ? problem.place.start : -1;
  const failure =
    values.length === 0 && touches({ start, end: start + call.length }, failedAt)
      ? problem?.message
      : undefined;
  if (values.length === 0 && !failure) return undefined;
  const isUncertain = unanswered.length > 0 && (asksWarehouse || code.startsWith('is_incremental', start));
  return { values: values.slice(0, MAX_VALUES), hasMore: values.length > MAX_VALUES, failure, isUncertain };
}

function usesLocals({ fragment }: Site, expression: Syntax.Node): boolean {
  let isUsed = false;
  walk(expression, (node) => {
    isUsed ||= node.typename === 'Symbol' && localAt(fragment.locals, node.value, node.start) !== undefined;
  });
  return isUsed;
}
