import { children, type Range, type Syntax } from '../../jinja';
import type { Span } from '../../project';
import { ctesInFile } from '../columns/ctes';
import type { Analysis } from '../../analysis';
import { parameterLabel, parametersOf } from '../semantics/entity';
import { symbolsOf, type Document, type Fragment } from '../../analysis/symbols';
import { calleeOf, nameRange } from '../../analysis/symbols/calls';
import { listOf, pairsOf, scalarAt, valueAt, type YamlNode } from '../../base/yaml';

export type ItemKind =
  'model' | 'source' | 'table' | 'column' | 'macro' | 'var' | 'doc' | 'cte' | 'config' | 'file';

export interface NamedItem {
  name: string;
  kind: ItemKind;
  detail?: string;
  /** The whole item, which contains `nameSpan`. */
  span: Span;
  nameSpan: Span;
}

export interface OutlineItem extends NamedItem {
  children: OutlineItem[];
}

export function outlineOf(analysis: Analysis, file: string): OutlineItem[] {
  const document = symbolsOf(analysis.project).document(file);
  if (!document) return [];
  if (document.kind === 'project') return settingsIn(file, document.yaml);
  if (document.kind === 'properties') return entriesIn(file, document.yaml);
  const own = document.fragments.filter(({ role }) => role === 'code' || role === 'docs');
  const items = [
    ...own.flatMap((fragment) => itemsIn(fragment, fragment.tree)),
    ...ctesIn(analysis, document),
  ];
  return items.sort((a, b) => a.span.start - b.span.start);
}

function itemsIn(fragment: Fragment, node: Syntax.Node): OutlineItem[] {
  const inside = children(node).flatMap((child) => itemsIn(fragment, child));
  const item = (name: string, kind: ItemKind, range: Range, detail?: string): OutlineItem[] => {
    const [span, nameSpan] = [fragment.toFile(node), fragment.toFile(range)];
    return name ? [{ name, kind, detail, span, nameSpan, children: inside }] : inside;
  };
  if (node.typename === 'Snapshot') return item(node.name, 'model', nameRange(node), 'snapshot');
  if (node.typename === 'Set' && node.target.typename === 'Symbol')
    return item(node.target.value, 'var', node.target);
  if (node.typename === 'FunCall' && calleeOf(node) === 'config') return item('config', 'config', node.name);
  if (node.typename !== 'Macro' || node.name.typename !== 'Symbol') return inside;
  if (node.tag === 'docs') return item(node.name.value, 'doc', node.name);
  if (node.tag === 'materialization')
    return item(node.name.value, 'macro', node.name, `materialization, ${node.adapter}`);
  const parameters = `(${parametersOf(fragment.source, node).map(parameterLabel).join(', ')})`;
  return item(node.name.value, 'macro', node.name, node.tag === 'macro' ? parameters : `test ${parameters}`);
}

function ctesIn(analysis: Analysis, { file, kind }: Document): OutlineItem[] {
  const ctes = kind === 'code' ? ctesInFile(analysis, file) : [];
  return ctes.map(({ id, span, nameSpan }) => ({
    name: id.name,
    kind: 'cte',
    span: { file, start: Math.min(span.start, nameSpan.start), end: Math.max(span.end, nameSpan.end) },
    nameSpan,
    children: [],
  }));
}

const KIND_OF_LIST: Record<string, ItemKind> = {
  sources: 'source',
  tables: 'table',
  columns: 'column',
  macros: 'macro',
  arguments: 'var',
};

/** Each item of a list that has a name, with the named items of its own lists. */
function entriesIn(file: string, owner: YamlNode | undefined): OutlineItem[] {
  return pairsOf(owner).flatMap(({ key, value }) =>
    listOf(value).flatMap((entry): OutlineItem[] => {
      const name = scalarAt(entry, key.value === 'versions' ? 'v' : 'name');
      if (!name?.value.trim()) return [];
      return [
        {
          name: key.value === 'versions' ? `v${name.value}` : name.value,
          kind: Object.hasOwn(KIND_OF_LIST, key.value) ? (KIND_OF_LIST[key.value] as ItemKind) : 'model',
          detail: scalarAt(entry, 'data_type')?.value,
          span: spanIn(file, entry),
          nameSpan: spanIn(file, name),
          children: entriesIn(file, entry),
        },
      ];
    }),
  );
}

/** The vars, and the folders that are configured. */
function settingsIn(file: string, owner: YamlNode | undefined, isVars = false): OutlineItem[] {
  return pairsOf(owner).flatMap(({ key, value }): OutlineItem[] => {
    if (!key.value.trim() || (!isVars && (value.type !== 'map' || key.value.startsWith('+')))) return [];
    return [
      {
        name: key.value,
        kind: isVars ? 'var' : 'config',
        span: { file, start: key.start, end: Math.max(key.end, value.end) },
        nameSpan: spanIn(file, key),
        children: settingsIn(file, value, isVars || value === valueAt(owner, 'vars')),
      },
    ];
  });
}

function spanIn(file: string, { start, end }: Range): Span {
  return { file, start, end };
}
