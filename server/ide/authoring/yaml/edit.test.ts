import { describe, expect, test } from 'vitest';
import { type Json, loadYaml, toJson } from '../../../project';
import { applyChanges } from '../../../base/textChange';
import { editYaml, type YamlChange } from './edit';

const MODEL = ['models', 0];
const describeAs = (value: string): YamlChange => ({
  kind: 'set',
  path: MODEL,
  key: 'description',
  value,
  after: ['name'],
});
const addTest = (item: Json = 'not_null'): YamlChange => ({
  kind: 'append',
  path: MODEL,
  key: 'tests',
  items: [item],
});
const removeTest = (index: number): YamlChange => ({ kind: 'remove', path: MODEL, key: 'tests', index });
const edited = (text: string, ...changes: YamlChange[]) =>
  applyChanges(text, editYaml(text, changes).changes);

/** Lines that start with `+` are expected to come, and those with `~` to go. Also tried with CRLF, and with no last line break. */
function check(picture: string, ...changes: YamlChange[]): void {
  const side = (dropped: string) =>
    picture
      .split('\n')
      .slice(1)
      .filter((line) => !line.startsWith(dropped))
      .map((line) => line.replace(/^[+~]/, ''));
  for (const [lineBreak, ending] of [
    ['\n', '\n'],
    ['\r\n', '\r\n'],
    ['\n', ''],
  ] as const) {
    expect(edited(side('+').join(lineBreak) + ending, ...changes)).toBe(side('~').join(lineBreak) + ending);
  }
}

describe('setting a key', () => {
  test('adds it after the name, and keeps comments', () =>
    check(
      `
# 🦆 models
models:
  - name: a # first
+    description: New.
    # about columns
    columns: []`,
      describeAs('New.'),
    ));

  test.each([
    [' old # why', ' New. # why'],
    [" 'old'", " 'New.'"],
    [' "old"', ' "New."'],
    ['', ' New.'],
    [' # todo', ' New. # todo'],
    [' ~', ' New.'],
    [' &unused old', ' &unused New.'],
  ])('replaces%s', (before, after) =>
    check(
      `
models:
  - name: a
~    description:${before}
+    description:${after}
    access: public`,
      describeAs('New.'),
    ),
  );

  test('keeps a folded block folded', () =>
    check(
      `
models:
  - name: a
    description: > # long
~        one
~        two
+        New: text

  - name: b`,
      describeAs('New: text'),
    ));

  test('writes several lines as a block', () =>
    check(
      `
models:
  - name: a
+    description: |-
+      One
+
+      Two`,
      describeAs('One\n\nTwo'),
    ));

  test('stays inside braces', () =>
    check(
      `
models:
~  - { name: a, access: public }
+  - { name: a, description: "x, y", access: public }`,
      describeAs('x, y'),
    ));

  const HOSTILE = [
    'no',
    '1.0',
    '2024-13-45',
    '- a',
    'a: b',
    'a #b',
    '*x',
    '&x',
    '"',
    "it's",
    '=',
    '<<',
    '',
    ' a ',
    'a\\n',
    'a\nmodels: []',
    '\u0085\u2028\0',
    '注文 🦆',
    '--- x',
    '%',
    '@',
  ];
  test.each([
    '  - name: a',
    '  - {name: a}',
    "  - name: a\n    description: 'x'",
    '  - name: a\n    description: |\n      x',
  ])('any text stays text in %j', (entry) => {
    for (const text of HOSTILE) {
      const data = toJson(loadYaml(edited(`models:\n${entry}\n`, describeAs(text)))) as {
        models: [{ description: string }];
      };
      expect(data.models[0].description.replace(/\n$/, '')).toBe(text);
    }
  });
});

describe('appending', () => {
  test('follows unindented lists, wide dashes and blank lines', () =>
    check(
      `
models:
-   name: a
    config:
        enabled: true

-   name: b
+
+-   name: c
+    columns:
+    -   name: id
+        meta:
+            owner: me`,
      {
        kind: 'append',
        path: [],
        key: 'models',
        items: [{ name: 'c', columns: [{ name: 'id', meta: { owner: 'me' } }] }],
      },
    ));

  test('goes below deeper comments, and above the next section’s', () =>
    check(
      `
models:
  - name: a
    tests:
      - unique:
          name: u
          # severity: warn
+      - not_null
# the end`,
      addTest(),
    ));

  test('keeps brackets', () =>
    check(
      `
models:
  - name: a
~    tests: [unique] # keys
+    tests: [unique, { accepted_values: { values: ["no", 1] } }] # keys`,
      addTest({ accepted_values: { values: ['no', 1] } }),
    ));

  test('makes a list in the style of the others of its key', () =>
    check(
      `
models:
  - name: a
+    tests: [not_null]
  - name: b
    tests: [unique]`,
      addTest(),
    ));

  test.each([' []', '', ' null'])('fills the empty list %j', (empty) =>
    check(
      `
models:
  - name: a
~    tests:${empty}
+    tests:
+      - not_null`,
      addTest(),
    ),
  );

  test('orders additions at one place by depth', () =>
    check(
      `
models:
  - name: a
+    description: New.
+    tests:
+      - not_null
+  - name: b`,
      { kind: 'append', path: [], key: 'models', items: [{ name: 'b' }] },
      describeAs('New.'),
      addTest(),
    ));

  test.each(['', '# nothing yet', '---\n'])('starts the file %j', (text) => {
    const changes: YamlChange[] = [
      { kind: 'set', path: [], key: 'version', value: 2 },
      { kind: 'append', path: [], key: 'models', items: [{ name: 'a' }] },
    ];
    expect(edited(text, ...changes)).toBe(`${text && `${text.trim()}\n`}version: 2\nmodels:\n  - name: a\n`);
  });
});

describe('removing', () => {
  test('takes the item’s lines, and leaves the comments around it', () =>
    check(
      `
models:
  - name: a
    tests:
      # keys
~      - unique:
~          name: u
      # nulls
      - not_null`,
      removeTest(0),
    ));

  test('takes the key with its last item', () =>
    check(
      `
models:
  - name: a
~    tests:
      # - not_null
~      - unique`,
      removeTest(0),
    ));

  test.each([
    [0, '[b, c]'],
    [1, '[a, c]'],
    [2, '[a, b]'],
  ])('takes item %i out of brackets', (index, after) =>
    check(
      `
models:
  - name: a
~    tests: [a, b, c]
+    tests: ${after}`,
      removeTest(index),
    ),
  );

  test('leaves an empty list where the key starts its item', () =>
    check(
      `
models:
~  - tests: [a]
+  - tests: []
    name: a`,
      removeTest(0),
    ));
});

test('a file that only libyaml accepts keeps its layout', () =>
  check(
    `
models:
  - name: a
    description: "one
    two"# why
+    access: public
    tests: [
~      unique
+      unique, not_null
    ]
+  - name: b`,
    { kind: 'set', path: MODEL, key: 'access', value: 'public', after: ['description'] },
    addTest(),
    { kind: 'append', path: [], key: 'models', items: [{ name: 'b' }] },
  ));

describe('anchors', () => {
  const TEXT = `base: &base
  description: &words Shared.
  tests: &keys [unique]
models:
  - name: a
    <<: *base
  - name: b
    description: *words
    tests: *keys
`;

  test('a merged or aliased value is overridden in place', () => {
    const changes = [describeAs('Mine.'), { ...describeAs('Also mine.'), path: ['models', 1] }];
    expect(editYaml(TEXT, changes).sharedAnchors).toEqual([]);
    expect(edited(TEXT, ...changes)).toBe(
      TEXT.replace('name: a\n', 'name: a\n    description: Mine.\n').replace('*words', 'Also mine.'),
    );
  });

  test('a shared list is changed at its anchor, which is named', () => {
    const change = { ...addTest(), path: ['models', 1] };
    expect(editYaml(TEXT, [change]).sharedAnchors).toEqual(['keys']);
    expect(editYaml(TEXT, [addTest()]).sharedAnchors).toEqual(['base', 'keys']);
    expect(edited(TEXT, change)).toBe(TEXT.replace('[unique]', '[unique, not_null]'));
  });

  test('an anchor in use is never removed', () => {
    const text = 'models:\n  - name: a\n    tests:\n      - &u unique\n  - name: b\n    tests: [*u]\n';
    expect(() => editYaml(text, [removeTest(0)])).toThrow('anchor that is in use');
  });
});
