import * as l10n from '@vscode/l10n';
import { type Node, type Project, readsAsText, sectionOf, type YamlPlace } from '../../project';
import type { Replacement } from '../../checks';
import { isEditable } from '../../project/ownership';
import { symbolsOf } from '../../analysis/symbols';
import { endOfNode, pairAt, pairsOf, valueAt, type YamlMap, type YamlPair } from '../../base/yaml';
import { RenameRefusal } from './types';

/** One step of a node's fqn that gets the new name. */
export interface RenamedStep {
  node: Node;
  depth: number;
}

/** Renames the matching keys of dbt_project.yml, except those that also configure other nodes. */
export function configPathEdits(
  project: Project,
  steps: readonly RenamedStep[],
  newName: string,
): Replacement[] {
  const renamed = new Set(steps.map(({ node }) => node));
  const others = project.indexes.graph.parsedNodes().filter((node) => !renamed.has(node));
  const owners = project.packages().filter((owner) => isEditable(project, owner));
  return owners.flatMap((owner) =>
    steps.flatMap(({ node: { resourceType, fqn }, depth }): Replacement[] => {
      const path = [sectionOf(resourceType, owner), ...fqn.slice(0, depth)];
      const pairs = pairsOf(valueAt(symbolsOf(project).document(owner.file)?.yaml, ...path));
      const keys = pairs.map(({ key }) => key).filter(({ value }) => value === fqn[depth]);
      const isBelowKey = (other: Node): boolean =>
        other.resourceType === resourceType && fqn.every((step, at) => at > depth || other.fqn[at] === step);
      if (keys.length === 0 || others.some(isBelowKey)) return [];
      if (pairs.some(({ key }) => key.value === newName))
        throw new RenameRefusal(
          l10n.t("dbt_project.yml already configures '{0}'.", [...path, newName].join('.')),
        );
      return keys.map(({ start, end }) => ({ file: owner.file, start, end, text: newName }));
    }),
  );
}

/** Adds `key: value` to a mapping, right after one of its keys that holds a scalar, in the mapping's style. */
export function addKey(
  project: Project,
  { file, path }: YamlPlace,
  after: string,
  key: string,
  value: string,
): Replacement {
  const { text = '', yaml } = symbolsOf(project).document(file) ?? {};
  const mapping = valueAt(yaml, ...path);
  const pair = pairAt(mapping, after);
  if (mapping?.type !== 'map' || !pair) throw new RenameRefusal(notWrittenOut(value));
  const isPlain = /^[\p{L}\p{N}_]+$/u.test(value) && readsAsText(value);
  return pairAfter(file, text, mapping, pair, `${key}: ${isPlain ? value : JSON.stringify(value)}`);
}

export function pairAfter(
  file: string,
  text: string,
  mapping: YamlMap,
  pair: YamlPair,
  written: string,
): Replacement {
  const end = endOfNode(pair.value);
  if (mapping.indent === undefined) return { file, start: end, end, text: `, ${written}` };
  const indent = ' '.repeat(mapping.indent);
  const start = end + text.slice(end).search(/\r?\n|$/);
  return { file, start, end: start, text: (text.includes('\r\n') ? '\r\n' : '\n') + indent + written };
}

export function notWrittenOut(name: string): string {
  return l10n.t("'{0}' gets its name from Jinja or a YAML alias. Write the name out first.", name);
}
