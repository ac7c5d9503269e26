/** The fields of a unit test, which `graph` has from dbt 1.12. */
import { createHash } from 'node:crypto';
import { CsvError, parse } from 'csv-parse/sync';
import { Dict, repr, str, type Value } from '../../../jinja';
import { extensionOf, splitFileName } from '../../../base/files';
import { Unknowable } from '../../../base/objects';
import { asDict, foldersOf, listAt, textAt } from '../../../project';
import { packageFiles } from '../../../project/packages';
import { nones, optional, ownValues, record, type Field, type FieldInputs } from './records';

export const UNIT_TEST_FIELDS: Record<string, Field> = {
  given: (inputs) => givenOf(inputs) ?? unknownRows(),
  expect: (inputs) => expectOf(inputs) ?? unknownRows(),
  overrides: overridesOf,
  checksum: checksumOf,
  schema: ({ indexes, node }) => indexes.graph.parents(node)[0]?.schema ?? null,
  description: ({ node }) => textAt(ownValues(node), 'description') ?? '',
  versions: versionsOf,
};

function unknownRows(): Value {
  return new Unknowable("a unit test's rows, when they come from a seed or from irregular CSV");
}

function overridesOf({ node }: FieldInputs): Value {
  const shape = { macros: new Dict(), vars: new Dict(), env_vars: new Dict() };
  return optional(shape)(ownValues(node).get('overrides'));
}

function versionsOf({ node }: FieldInputs): Value {
  return optional(nones('include exclude'))(ownValues(node).get('versions'));
}

function givenOf(inputs: FieldInputs): Dict[] | undefined {
  const given = listAt(ownValues(inputs.node), 'given').map((each) =>
    fixtureOf(inputs, each, { input: null }),
  );
  return given.every((each) => each !== undefined) ? given : undefined;
}

function expectOf(inputs: FieldInputs): Dict | undefined {
  return fixtureOf(inputs, ownValues(inputs.node).get('expect'), {});
}

function fixtureOf(
  inputs: FieldInputs,
  written: Value | undefined,
  first: Record<string, null>,
): Dict | undefined {
  const fixture = record({ ...first, rows: null, format: 'dict', fixture: null }, written);
  const [format, name] = [str(fixture.get('format') ?? null), textAt(fixture, 'fixture')];
  const given = name === undefined ? fixture.get('rows') : fixtureText(inputs, name, `.${format}`);
  const rows = format === 'csv' && typeof given === 'string' ? csvRows(given) : given;
  if (rows === undefined || rows === null) return undefined;
  if (Array.isArray(rows)) {
    // dbt swaps the first row with no nulls to the top, so that the warehouse can tell the types.
    const full = rows.findIndex((row) => !asDict(row).values().includes(null));
    if (full > 0) [rows[0], rows[full]] = [rows[full] ?? null, rows[0] ?? null];
  }
  return fixture.set('rows', rows);
}

function fixtureText(
  { indexes: { configuration }, node }: FieldInputs,
  name: string,
  extension: string,
): string | undefined {
  const owner = configuration.package(node.packageName) ?? configuration.root;
  const found = packageFiles(configuration.files, owner, ['test'], ['.csv', '.sql']).find(
    ({ path }) => foldersOf(path)[0] === 'fixtures' && splitFileName(path).stem === name,
  );
  return found && extensionOf(found.path) === extension
    ? configuration.files.read(found.file)?.trim()
    : undefined;
}

function csvRows(text: string): Value[] | undefined {
  try {
    const [names = [], ...rows] = parse(text, { skip_empty_lines: true, relax_quotes: true });
    return rows.map((row) => new Dict(names.map((name, index) => [name, row[index] || null])));
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

const FORMATS: Partial<Record<string, string>> = { dict: 'Dict', csv: 'CSV', sql: 'SQL' };

/** dbt hashes the text that Python prints for the test's records. */
function checksumOf(inputs: FieldInputs): Value {
  const [given, expected] = [givenOf(inputs), expectOf(inputs)];
  if (!given || !expected) return unknownRows();
  const printed = (className: string, fields: Value): string => {
    const field = ([key, value]: [Value, Value]): string =>
      `${str(key)}=${key === 'format' ? `<UnitTestFormat.${FORMATS[str(value)]}: ${repr(value)}>` : repr(value)}`;
    return fields instanceof Dict ? `${className}(${fields.entries().map(field).join(', ')})` : 'None';
  };
  const parts = [
    textAt(ownValues(inputs.node), 'model'),
    printed('UnitTestNodeVersions', versionsOf(inputs)),
    `[${given.map((each) => printed('UnitTestInputFixture', each)).join(', ')}]`,
    printed('UnitTestOutputFixture', expected),
    printed('UnitTestOverrides', overridesOf(inputs)),
    ...given.filter((each) => each.get('fixture')).map((each) => str(each.get('rows') ?? null)),
  ];
  return createHash('sha256').update(parts.join('-')).digest('hex');
}
