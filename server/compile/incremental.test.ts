import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../scripts/toolchain/paths';
import { openFixture } from '../../test/support/workspace';
import { Files, type Project, toJson } from '../project';
import { WarehouseCache } from '../warehouse';
import { Compiler } from './compiler';
import { openProject } from './parseRenderer';

const STEPS = 40;

/** Replacements that change what other files mean: names, configs, macros, vars and the YAML's shape. */
const EDITS: [RegExp, string][] = [
  [/ships/, 'boats'],
  [/boats/, 'ships'],
  [/\bselect\b/, "{{ config(alias='moved', materialized='ephemeral') }} select"],
  [/\bselect\b/, '{{ config(enabled=false) }} select'],
  [/\bselect\b/, "-- {{ ref('layered') }} {{ var('added', 0) }}\nselect"],
  [/{%-? endmacro/, ' changed $&'],
  [/macro (\w+)/, 'macro $1_renamed'],
  [/name: (\w+)/, 'name: $1_other'],
  [/materialized: \w+/, 'materialized: ephemeral'],
  [/^vars:$/m, 'vars:\n  added: 1'],
  [/}}/, ''],
  [/:\n/, ': [\n'],
];

test.each([1, 2, 3])(
  'after edits, renames and deletions the index equals a fresh one, seed %i',
  async (seed) => {
    const originals = projectFiles();
    const listing = [...originals].map(([name, text]) => `//- ${name}\n${text.replaceAll('$0', '')}`);
    const fixture = await openFixture(listing.join(''), { env: { HARBOUR_NAME: 'a' } });
    const { project, compiler } = fixture.session.analysis;
    const pick = picker(seed);
    const [saved, buffers] = [new Map(originals), new Map<string, string>()];
    const type = (name: string, text: string | undefined) => {
      if (text === undefined) buffers.delete(name);
      else buffers.set(name, text);
      fixture.workspace.setBuffer(fixture.path(name), text);
    };
    const save = (name: string, text: string | undefined) => {
      type(name, undefined);
      if (text === undefined) saved.delete(name);
      else saved.set(name, text);
      fixture.write(name, text);
    };

    const states = new Set<string>();
    for (let step = 0; step < STEPS; step++) {
      const name = pick([...saved.keys()]);
      const text = buffers.get(name) ?? saved.get(name)!;
      const edited = text.replace(
        ...pick(EDITS.filter(([pattern]) => pattern.test(text)).concat([[/$/, '\n']])),
      );
      const isMovable = !/dbt_project|profiles/.test(name);
      const action = pick(['type', 'type', 'save', 'restore', ...(isMovable ? ['rename', 'delete'] : [])]);
      if (action === 'type') type(name, edited);
      else if (action === 'save') save(name, edited);
      else if (action === 'restore')
        save(...pick([...originals].filter(([it, was]) => saved.get(it) !== was).concat([[name, text]])));
      else save(name, undefined);
      if (action === 'rename') save(name.replace(/[^/]+$/, pick(['moved/$&', `n${step}_$&`])), text);

      const files = new Files();
      for (const [file, content] of buffers) files.setBuffer(fixture.path(file), content);
      const fresh = openProject(fixture.root, files, project.options());
      const expected = everything(
        fresh,
        new Compiler(fresh, new WarehouseCache({ warehouse: () => undefined })),
      );
      expect(everything(project, compiler), `step ${step}: ${action} ${name}`).toEqual(expected);
      states.add(JSON.stringify(expected));
    }
    expect(states.size).toBeGreaterThan(STEPS / 2);
  },
  120_000,
);

function everything(project: Project, compiler: Compiler) {
  const nodes = project.nodes().map((node) => {
    const { sql, problem } = compiler.compile(node);
    const [parents, children] = [project.parents(node), project.children(node)].map((all) =>
      all.map(({ id }) => id),
    );
    const { id, relationName } = node;
    return {
      id,
      relationName,
      config: toJson(node.config),
      parents,
      children,
      sql,
      problem,
      text: project.description(node),
    };
  });
  return { nodes, problems: project.problems(), macros: project.macros().map(({ id }) => id) };
}

function projectFiles(): Map<string, string> {
  const root = join(repository, 'test/conformance/projects/base');
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
  const texts = new Map(
    files.map((file) => [relative(root, file).replaceAll('\\', '/'), readFileSync(file, 'utf8')]),
  );
  return texts.set(
    'dbt_project.yml',
    texts.get('dbt_project.yml')!.replace(/^profile: .*/m, 'profile: shop'),
  );
}

function picker(seed: number): <T>(items: T[]) => T {
  let state = seed * 7919;
  return (items) => items[(state = (state * 48_271) % 2_147_483_647) % items.length];
}
