import * as l10n from '@vscode/l10n';
import { type Entry, type Node, type Project, type Properties, textAt } from '../../project';
import type { Replacement } from '../../checks';
import { nodeTarget, symbolsOf, type Target } from '../../analysis/symbols';
import { replaceNames, requirePlainName } from './edits';
import { type Rewrite, selectorEdits } from './selectors';
import { type RenamePlan, RenameRefusal } from './types';
import { addKey, configPathEdits } from './yamlEdits';

/** The table in the warehouse keeps its name, through `identifier`. */
export function planTable(project: Project, node: Node, newName: string): RenamePlan {
  const { name: oldName, sourceName = '', properties, fqn } = node;
  requirePlainName(newName);
  if (project.indexes.nodes.sourcesNamed(sourceName, newName).length > 0)
    throw new RenameRefusal(l10n.t("The source '{0}' already has a table '{1}'.", sourceName, newName));
  const occurrences = symbolsOf(project).occurrencesOf(nodeTarget(node));
  const written = occurrences.filter(({ role }) => role !== 'config');
  const edits = [
    ...replaceNames(project, written, oldName, newName),
    ...keepRelation(project, properties ? [properties] : [], 'identifier', oldName),
    ...configPathEdits(project, [{ node, depth: fqn.length - 1 }], newName),
    ...selectorEdits(project, selected(project, [sourceName, oldName], newName)),
  ];
  return { oldName, newName, edits, moves: [], nodes: [node] };
}

/** The schema in the warehouse keeps its name, through `schema`. */
export function planSource(
  project: Project,
  target: Target & { entries: readonly Entry[] },
  newName: string,
): RenamePlan {
  const { name: oldName, entries } = target;
  requirePlainName(newName);
  if (project.indexes.properties.entriesNamed('sources', newName).length > 0)
    throw new RenameRefusal(l10n.t("There is already a source named '{0}'.", newName));
  const nodes = project.indexes.graph.parsedNodes().filter(({ sourceName }) => sourceName === oldName);
  const written = symbolsOf(project)
    .occurrencesOf(target)
    .filter(({ role }) => role !== 'config');
  const definitions = entries.filter(({ values }) => !values.has('overrides'));
  const steps = nodes.map((node) => ({ node, depth: node.fqn.length - 2 }));
  const edits = [
    ...replaceNames(project, written, oldName, newName),
    ...keepRelation(project, definitions, 'schema', oldName),
    ...configPathEdits(project, steps, newName),
    ...selectorEdits(project, selected(project, [oldName], newName)),
  ];
  return { oldName, newName, edits, moves: [], nodes };
}

function keepRelation(
  project: Project,
  entries: readonly Properties[],
  key: string,
  oldName: string,
): Replacement[] {
  return entries
    .filter(({ values }) => textAt(values, key) === undefined)
    .map(({ place }) => addKey(project, place, 'name', key, oldName));
}

/** `source:` takes `source`, `source.table` or `package.source.table`. The last of `path` is renamed. */
function selected(project: Project, path: readonly string[], newName: string): Rewrite {
  return (method, value) => {
    const parts = value.split('.');
    const start = parts.length === 3 && project.configuration.package(parts[0] ?? '') ? 1 : 0;
    if (method !== 'source' || path.some((step, index) => parts[start + index] !== step)) return undefined;
    return parts.with(start + path.length - 1, newName).join('.');
  };
}
