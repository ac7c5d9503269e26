import { memoize } from '../../base/memo';
import { parseTemplate, type Dict, type Syntax, type Value } from '../../jinja';
import {
  below,
  dictsAt,
  textAt,
  type Entry,
  type IndexedMacro,
  type Project,
  type YamlPlace,
} from '../../project';
import type { PythonClass, PythonMember } from '../adapter/pythonOutline';
import { spellingsOf } from '../../analysis/symbols';
import type { Local } from '../../analysis/symbols/locals';
import type { BuiltinDocs } from './builtinDocs';

/** Whatever a name in a template stands for. Completion, signature help and hover all show these. */
export interface Entity {
  name: string;
  kind: 'macro' | 'function' | 'method' | 'property' | 'variable' | 'local' | 'package' | 'filter' | 'test';
  /** Absent for anything that is not callable. */
  parameters?: Parameter[];
  /** Plain text. */
  summary?: string;
  /** For what is known without rendering, such as `target.name`. */
  value?: Value;
  macro?: IndexedMacro;
  local?: Local;
  python?: { member: PythonMember; of: PythonClass | undefined };
}

export interface Parameter {
  /** Includes the `*` or `**` of a variadic parameter. */
  name: string;
  isOptional: boolean;
  defaultSource?: string;
  summary?: string;
}

export function signatureOf({ name, parameters }: Entity): string {
  return parameters ? `${name}(${parameters.map(parameterLabel).join(', ')})` : name;
}

export function parameterLabel({ name, isOptional, defaultSource }: Parameter): string {
  if (defaultSource !== undefined) return `${name}=${defaultSource.replaceAll(/\s+/g, ' ')}`;
  return isOptional && !name.startsWith('*') ? `${name}?` : name;
}

export function entitiesOf(
  docs: BuiltinDocs,
  callable: Entity['kind'],
  plain: Entity['kind'] = callable,
): Entity[] {
  return Object.entries(docs).map(([signature, summary]) => {
    const [name = '', ...names] = signature.match(/[\w?*]+/g) ?? [];
    if (name === signature) return { name, kind: plain, summary };
    const parameters = names.map((each) => ({ name: each.replace('?', ''), isOptional: /[?*]/.test(each) }));
    return { name, kind: callable, summary, parameters };
  });
}

export function pythonEntity(member: PythonMember, of: PythonClass | undefined): Entity {
  const parameters = member.parameters?.map(({ name, defaultSource }) => ({
    name,
    defaultSource,
    isOptional: defaultSource !== undefined || name.startsWith('*'),
  }));
  const summary = member.docstring?.split(/\n\s*\n|\n\s*:/)[0]?.replaceAll(/\s+/g, ' ');
  return {
    name: member.name,
    kind: parameters ? 'method' : 'property',
    parameters,
    summary,
    python: { member, of },
  };
}

/** A macro's signature. `documented` adds the documentation, which is too slow to find for every macro. */
export const macroEntity = memoize((macro: IndexedMacro): Entity => {
  const parameters = macro.kind === 'materialization' ? undefined : headerParameters(macro);
  return { name: macro.name, kind: 'macro', macro, parameters };
});

/** Adds what a macro's YAML says, or else the comment that opens it or stands just above it. */
export function documented(project: Project, entity: Entity): Entity {
  const { macro } = entity;
  if (!macro) return entity;
  const entry = entryOf(project, macro);
  if (!entry) return { ...entity, summary: commentOf(macro) };
  const describe = (values: Dict, place: YamlPlace): string =>
    project.indexes.docs.render(textAt(values, 'description') ?? '', macro.packageName, place).text.trim();
  const parameters = entity.parameters?.map((parameter) => {
    const [values, index = 0] =
      dictsAt(entry.values, 'arguments').find(([each]) => each.get('name') === parameter.name) ?? [];
    const parts = values
      ? [textAt(values, 'type'), describe(values, below(entry.place, 'arguments', index))]
      : [];
    return { ...parameter, summary: parts.filter(Boolean).join(': ') || undefined };
  });
  return { ...entity, parameters, summary: describe(entry.values, entry.place) || commentOf(macro) };
}

export function entryOf(project: Project, macro: IndexedMacro): Entry | undefined {
  return project.indexes.properties
    .entriesNamed('macros', macro.name)
    .find(({ origin }) => origin.package === macro.owner);
}

/** The name of a test or materialization as it is written in YAML or in `materialized`. */
export function shortNameOf(macro: IndexedMacro): string {
  return macro.kind === 'macro' ? macro.name : (spellingsOf(macro).at(-1) ?? macro.name);
}

export function parametersOf(source: string, { args }: Pick<Syntax.Macro, 'args'>): Parameter[] {
  return args.map(({ name, default: value }) => ({
    name,
    isOptional: value !== null,
    defaultSource: value ? source.slice(value.start, value.end) : undefined,
  }));
}

function headerEnd({ template, nameSpan }: IndexedMacro): number {
  return template.source.indexOf('%}', nameSpan.end) + 2;
}

/**
 * Parses only the opening tag, for speed. A second error means that a default holds `%}`, so the full tree is
 * used.
 */
function headerParameters(macro: IndexedMacro): Parameter[] {
  const { source } = macro.template;
  const header = parseTemplate(source, { start: macro.span.start, end: headerEnd(macro) });
  const { children } = header.errors.length > 1 ? macro.template.tree : header.tree;
  const definition = children.find((node) => node.typename === 'Macro');
  return definition ? parametersOf(source, definition) : [];
}

function commentOf(macro: IndexedMacro): string | undefined {
  const { source, tree } = macro.template;
  const before = source.slice(0, macro.span.start).trimEnd();
  const [first] = tree.comments;
  const opensBody = first && source.slice(headerEnd(macro), first.start).trim() === '';
  const above = before.endsWith('#}') ? before.slice(before.lastIndexOf('{#')) : undefined;
  const comment = above ?? (opensBody ? source.slice(first.start, first.end) : undefined);
  return (
    comment
      ?.slice(2, -2)
      .replaceAll(/^[ \t]*(?:--+|#+|-$)?[ \t]*|^-|[ \t]*-+$/gm, '')
      .trim() || undefined
  );
}
