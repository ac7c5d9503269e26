import * as l10n from '@vscode/l10n';
import type { Node, Project } from '../project';
import type { Fix, Replacement } from './types';

/** A fix that sets configs in the model's own file, where they win over YAML. None if that takes judgement. */
export function setConfigFix(project: Project, node: Node, settings: Record<string, string>): Fix[] {
  const entries = Object.entries(settings);
  if (node.language !== 'sql' || entries.length === 0) return [];
  const edits = entries.flatMap(([key, value]) => editFor(project, node, key, `'${value}'`) ?? []);
  const title = l10n.t('Set {0}', entries.map(([key, value]) => `${key}='${value}'`).join(', '));
  return edits.length === entries.length ? [{ title, edits }] : [];
}

function editFor(project: Project, node: Node, key: string, literal: string): Replacement | undefined {
  const { file } = node;
  const source = project.files.read(file) ?? '';
  const calls = node.configLayers.flatMap(({ place, values }) =>
    'start' in place ? [{ start: place.start, text: source.slice(place.start, place.end), values }] : [],
  );
  const setting = calls.findLast(({ values }) => values.has(key));
  if (setting) {
    const pattern = new RegExp(`(?<=\\b${key}['"]?\\s*[=:]\\s*)('[^']*'|"[^"]*"|none)(?=\\s*[,)}])`, 'i');
    const match = pattern.exec(setting.text);
    const start = setting.start + (match?.index ?? 0);
    return match ? { file, start, end: start + match[0].length, text: literal } : undefined;
  }
  for (const call of calls) {
    const [opening, space] = /^config\s*\((\s*)(?=\w+\s*=)/.exec(call.text) ?? [];
    const start = call.start + (opening?.length ?? 0);
    if (opening) return { file, start, end: start, text: `${key}=${literal},${space || ' '}` };
  }
  const start = node.codeOffset ?? 0;
  return {
    file,
    start,
    end: start,
    text: `{{ config(${key}=${literal}) }}${/\r?\n/.exec(source)?.[0] ?? '\n'}`,
  };
}
