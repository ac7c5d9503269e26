import { hasJinja, type KeyPath } from '../../project';
import { testStepOf } from './document';
import type { Document, Mention, SymbolKind } from './types';
import { eachScalar, scalarAt, valueAt, type YamlScalar } from '../../base/yaml';

/** The names that YAML holds outside Jinja. */
export function yamlMentions(document: Document): Mention[] {
  const mentions: Mention[] = [];
  eachScalar(document.yaml, (scalar, path, isKey) => {
    const nameClass = scalar.value && classifyYamlName(document, path, isKey);
    if (nameClass) mentions.push(mentionOf(document.file, scalar, nameClass));
  });
  return mentions;
}

export type NameClass = Pick<Mention, 'kind' | 'role' | 'qualifier' | 'fqn' | 'hasDefault'>;

/** What kind of name a key or a value at a path is, if any. */
export function classifyYamlName(
  { kind, yaml }: Pick<Document, 'kind' | 'yaml'>,
  path: KeyPath,
  isKey: boolean,
): NameClass | undefined {
  const [section, index = 0, third, fourth] = path;
  const last = path.at(-1);
  if (kind === 'project') {
    if (!isKey)
      return /^\+?materialized$/.test(String(last)) && section !== 'vars'
        ? use('materialization')
        : undefined;
    if (section === 'vars' && (path.length === 2 || path.length === 3))
      return { kind: 'var', role: 'definition', qualifier: path.length === 3 ? String(index) : undefined };
    const isFolder =
      path.length > 2 && path.every((step) => typeof step === 'string' && !step.startsWith('+'));
    if (!isFolder || !['models', 'seeds', 'snapshots', 'sources'].includes(String(section))) return undefined;
    return {
      kind: section === 'sources' ? 'table' : 'model',
      role: 'config',
      fqn: path.slice(1).map(String),
    };
  }

  const testStep = testStepOf(path);
  if (testStep !== undefined) {
    const depth = path.length - testStep;
    if (!isKey) return depth === 2 || (depth === 3 && last === 'test_name') ? use('test') : undefined;
    return depth === 3 && !valueAt(yaml, ...path.slice(0, -1), 'test_name') ? use('test') : undefined;
  }
  if (isKey) {
    if (section !== 'unit_tests' || third !== 'overrides' || path.length !== 5) return undefined;
    return fourth === 'macros'
      ? use('macro')
      : fourth === 'vars'
        ? { ...use('var'), hasDefault: true }
        : undefined;
  }
  if (last === 'materialized' && path.at(-2) === 'config') return use('materialization');
  if (section === 'unit_tests') return path.length === 3 && last === 'model' ? use('model') : undefined;
  if (last !== 'name') return undefined;
  if (section === 'sources') {
    const role = valueAt(yaml, section, index, 'overrides') ? 'properties' : 'definition';
    if (path.length === 3) return { kind: 'source', role };
    const qualifier = scalarAt(yaml, section, index, 'name')?.value;
    return path.length === 5 && third === 'tables' ? { kind: 'table', role, qualifier } : undefined;
  }
  if (path.length !== 3) return undefined;
  if (section === 'macros') return { kind: 'macro', role: 'properties' };
  if (!NODE_SECTIONS.includes(String(section))) return undefined;
  return {
    kind: 'model',
    role: valueAt(yaml, String(section), index, 'relation') ? 'definition' : 'properties',
  };
}

const NODE_SECTIONS = ['models', 'seeds', 'snapshots', 'analyses', 'data_tests', 'functions'];

function use(kind: SymbolKind): NameClass {
  return { kind, role: 'use' };
}

function mentionOf(file: string, { value, start, end }: YamlScalar, nameClass: NameClass): Mention {
  if (hasJinja(value)) return { ...nameClass, name: '', span: { file, start, end }, isDynamic: true };
  const dot = nameClass.kind === 'test' || nameClass.kind === 'macro' ? value.indexOf('.') : -1;
  return {
    ...nameClass,
    ...(dot >= 0 && { qualifier: value.slice(0, dot) }),
    name: value.slice(dot + 1),
    span: { file, start: start + dot + 1, end },
    isDynamic: false,
  };
}
