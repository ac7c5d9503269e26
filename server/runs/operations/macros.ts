import * as l10n from '@vscode/l10n';
import { Dict, repr, typeName, type Value } from '../../jinja';
import { dictsAt, type IndexedMacro, type Project, textAt } from '../../project';
import { loadYaml, YamlError } from '../../project/yaml';
import type { ArgumentReading, OperationParameter } from '../../protocol/operations';

/** The root project's come first. */
export function operationsOf(project: Project): IndexedMacro[] {
  const own = project.macros().filter(({ kind, owner }) => kind === 'macro' && owner.kind !== 'builtin');
  return own.toSorted((a, b) => Number(a.owner.kind !== 'root') - Number(b.owner.kind !== 'root'));
}

/** By unique id, or as `dbt run-operation` reads `name` and `package.name`. */
export function operationNamed(project: Project, name: string): IndexedMacro {
  const named = [...operationsOf(project), ...project.macros()].filter((macro) =>
    [macro.id, macro.name, `${macro.packageName}.${macro.name}`].includes(name),
  );
  const [first] = named;
  if (!first) throw new Error(l10n.t('This project has no macro named "{0}".', name));
  // Of the packages' macros of one name, dbt takes the last.
  return first.owner.kind === 'installed' ? (named.findLast(isInstalled) ?? first) : first;
}

export function nameOf(macro: IndexedMacro): string {
  return isInstalled(macro) ? `${macro.packageName}.${macro.name}` : macro.name;
}

export function parametersOf(project: Project, macro: IndexedMacro): OperationParameter[] {
  const documented = project.indexes.properties
    .entriesNamed('macros', macro.name)
    .filter(({ origin }) => origin.package.name === macro.packageName)
    .flatMap(({ values }) => dictsAt(values, 'arguments').map(([each]) => each));
  return macro.template.macro().parameters.map((parameter) => {
    const entry = documented.find((each) => textAt(each, 'name') === parameter.name);
    const description = entry && textAt(entry, 'description')?.trim();
    return { ...parameter, description: description?.includes('{{') ? undefined : description };
  });
}

/** Reads the text of `--args` as dbt does. */
export function readArguments(text: string): Dict {
  let value: Value;
  try {
    value = loadYaml(text);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new Error(l10n.t('This is not valid YAML: {0}.', error.message), { cause: error });
  }
  if (value instanceof Dict || value === null) return value ?? new Dict();
  throw new Error(l10n.t('The arguments must be a YAML mapping, such as {0}.', '{days: 7}'));
}

export function readArgument(text: string): ArgumentReading {
  try {
    const value = readArguments(`value: ${text}`).get('value') ?? null;
    return { value: repr(value), type: typeName(value) };
  } catch (error) {
    return { error: `${(error as Error).message} ${l10n.t('Put text in quotes.')}` };
  }
}

function isInstalled({ owner }: IndexedMacro): boolean {
  return owner.kind === 'installed';
}
