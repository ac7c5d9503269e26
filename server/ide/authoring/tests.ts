import * as l10n from '@vscode/l10n';
import { parse as parseCsv } from 'csv-parse/sync';
import { type Json, loadYaml, type Node, type Project, toJson } from '../../project';
import type { NewTest, TestChoice } from '../../protocol/authoring';
import { quotedIfNeeded } from '../../sql';
import { dialectOfProject } from '../../analysis/columns/graph';
import type { Analysis } from '../../analysis';
import { callOf } from '../../project/calls';
import { testsWrittenFor } from './entries';
import { asLiteral } from './literals';
import { editFile, type FileEdit, requireEditable, writeProperties } from './properties';

/** The generic tests of dbt, the project and its packages that fit a column, or a whole node. */
export function testChoices(project: Project, node: Node, column?: string): TestChoice[] {
  requireEditable(project, node);
  const choices = new Map(column === undefined ? [] : Object.entries(BUILTIN_TESTS));
  for (const macro of project.macros()) {
    const bare = /^test_(.+)/.exec(macro.name)?.[1];
    if (!bare || macro.owner.kind === 'builtin' || macro.template.errors.length > 0) continue;
    const { parameters } = macro.template.macro();
    const required = parameters.flatMap(({ name, defaultSource }) =>
      defaultSource === undefined ? [name] : [],
    );
    const takes = (parameter: string): boolean => parameters.some(({ name }) => name === parameter);
    const fits = column === undefined ? !required.includes('column_name') : takes('column_name');
    if (!fits || !takes('model')) continue;
    const name = macro.owner.kind === 'root' ? bare : `${macro.packageName}.${bare}`;
    choices.set(
      name,
      required.filter((it) => it !== 'model' && it !== 'column_name'),
    );
  }
  // The same test twice makes dbt refuse the project.
  const present = testsWrittenFor(project, node, column);
  return [...choices]
    .filter(([name, required]) => required.length > 0 || !present.some((test) => fullNameOf(test) === name))
    .map(([name, requiredArguments]) => ({ name, requiredArguments }));
}

export async function addTest(
  analysis: Analysis,
  node: Node,
  column: string | undefined,
  test: NewTest,
): Promise<FileEdit> {
  const { project } = analysis;
  const [name, values] = await definitionOf(analysis, node, column, test);
  const isSame = (other: Node): boolean =>
    fullNameOf(other) === name &&
    Object.entries(values).every(
      ([key, value]) => JSON.stringify(toJson(other.test?.kwargs.get(key) ?? null)) === JSON.stringify(value),
    );
  if (testsWrittenFor(project, node, column).some(isSame))
    throw new Error(l10n.t('{0} already has this test.', column ?? node.name));
  const isNested = project.configuration.hasFlag('require_generic_test_arguments_property', '1.10.8');
  const written =
    Object.keys(values).length === 0 ? name : { [name]: isNested ? { arguments: values } : values };
  return writeProperties(project, node, [{ column, test: written }]);
}

export function removeTest(project: Project, node: Node, testId: string): FileEdit {
  requireEditable(project, node);
  const test = project.node(testId);
  const place = test?.test && test.properties?.place;
  if (!place) throw new Error(l10n.t('This test is no longer in the YAML.'));
  const [key, index] = place.path.slice(-2);
  const path = place.path.slice(0, -2);
  return editFile(project, place.file, [{ kind: 'remove', path, key: String(key), index: Number(index) }]);
}

const BUILTIN_TESTS: Record<string, string[]> = {
  unique: [],
  not_null: [],
  accepted_values: ['values'],
  relationships: ['to', 'field'],
};

async function definitionOf(
  analysis: Analysis,
  node: Node,
  column: string | undefined,
  test: NewTest,
): Promise<[name: string, values: Record<string, Json>]> {
  const { project } = analysis;
  if (test.kind === 'other') {
    const values = Object.entries(test.arguments).map(([key, typed]) => [key, readArgument(typed)]);
    return [test.name, Object.fromEntries(values)];
  }
  if (test.kind === 'acceptedValues') {
    const { columns } = await analysis.columns.of(node);
    const type = columns.find(({ name }) => name === column)?.type;
    return ['accepted_values', acceptedValues(project, test.values, type)];
  }
  const target = project.node(test.to);
  if (!target) throw new Error(l10n.t('The model that the test refers to is gone.'));
  const field = asLiteral(quotedIfNeeded(test.field, dialectOfProject(project)));
  return ['relationships', { to: callOf(project, target), field }];
}

function acceptedValues(project: Project, typed: string, type: string | undefined): Record<string, Json> {
  const values = readValues(typed);
  if (values.length === 0) throw new Error(l10n.t('Give at least one value.'));
  const isText = /char|text|string/i.test(type ?? '');
  if (!isText && values.every((value) => String(Number(value)) === value && Number.isFinite(Number(value)))) {
    return { values: values.map(Number), quote: false };
  }
  if (!isText && values.every((value) => value === 'true' || value === 'false')) {
    return { values: values.map((value) => value === 'true'), quote: false };
  }
  // dbt puts each value between single quotes as it is, and calls one that looks like `var(...)`.
  const [{ backslashEscapes }] = dialectOfProject(project).lexicons;
  const escape = (value: string): string =>
    asLiteral(backslashEscapes ? value.replace(/['\\]/g, '\\$&') : value.replaceAll("'", "''")).replace(
      /^\s*(env_var|ref|var|source|doc)(?=\s*\()/,
      "{{ '$&' }}",
    );
  return { values: values.map(escape) };
}

function readValues(typed: string): string[] {
  try {
    const rows: string[][] = parseCsv(typed, { trim: true, relaxQuotes: true });
    return [...new Set(rows.flat())].filter((value) => value !== '');
  } catch {
    throw new Error(l10n.t('Separate the values with commas, and close each double quote.'));
  }
}

/** A list, a number or a boolean is read as YAML. Anything else is the text that was typed, Jinja included. */
function readArgument(typed: string): Json {
  const text = typed.trim();
  if (!/^(?:\[.*\]|-?(?:0|[1-9]\d{0,14})(?:\.\d+)?|true|false)$/.test(text)) return text;
  try {
    return toJson(loadYaml(text));
  } catch {
    return text;
  }
}

function fullNameOf({ test }: Node): string {
  return [test?.namespace, test?.name].filter(Boolean).join('.');
}
