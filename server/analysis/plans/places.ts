import type { Origin } from '../../compile/plan';
import { below, type Node, type Place, placeOf, type Project, type Span } from '../../project';

export function locateOrigin(project: Project, origin: Origin): Span {
  if (origin.kind !== 'pre-hook' && origin.kind !== 'post-hook') return project.locate(origin.place);
  return locateSetting(project, origin.place, origin.kind, origin.index);
}

/** Where a node's config gets a setting, if in its own file. Else its `config` call, or its first line. */
export function placeInModel(project: Project, node: Node, key: string): Span {
  const own = node.configLayers.filter(({ place }) => place.file === node.file);
  const layer = own.findLast(({ values }) => values.has(key)) ?? own[0];
  if (layer) return locateSetting(project, layer.place, key);
  const { file, start } = project.locate(placeOf(node));
  const [indent = '', line = ''] = /^(\s*)(.*)/.exec(node.rawCode)?.slice(1) ?? [];
  return { file, start: start + indent.length, end: start + indent.length + line.length };
}

/** A key in a `config` call or in YAML, however it is spelled there, or one item of its list. */
export function locateSetting(project: Project, layer: Place, key: string, index?: number): Span {
  const spellings = [key, key.replaceAll('-', '_')];
  const whole = project.locate(layer);
  if ('path' in layer) {
    const spans = spellings
      .flatMap((spelling) => [`+${spelling}`, spelling])
      .map((spelling) => project.locate(below(layer, spelling, ...(index === undefined ? [] : [index]))));
    return spans.find(({ start, end }) => start !== whole.start || end !== whole.end) ?? whole;
  }
  const call = project.files.read(layer.file)?.slice(layer.start, layer.end) ?? '';
  const match = new RegExp(`\\b(${spellings.join('|')})(?=['"]?\\s*[=:])`).exec(call) ?? /\w+/.exec(call);
  const start = layer.start + (match?.index ?? 0);
  return { file: layer.file, start, end: start + (match?.[0].length ?? 0) };
}
