import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../scripts/toolchain/paths';
import { temporaryFolder } from '../../scripts/toolchain/temporary';
import { DEFAULT_FILES, type Fixture, openFixture } from '../../test/support/workspace';
import { Analysis } from '../analysis';
import { CacheFolder } from '../base/cache/folder';
import { Checker } from '../checks';
import { Files, type Node, toJson } from '../project';

/** Set HEADWATER_SEEDS to a count for a longer search. */
const SEEDS = Array.from({ length: Number(process.env.HEADWATER_SEEDS ?? 3) }, (_, index) => index + 1);
const STEPS = 40;

/** Opens the project anew, with the same buffers. */
function reopen({ root, workspace, session }: Fixture, cacheFolder?: CacheFolder): Analysis {
  const files = new Files();
  for (const [file, text] of workspace.files.openBuffers()) files.setBuffer(file, text);
  const { deferSettings, project } = session.analysis;
  const options = project.options();
  return new Analysis(root, { files, options, deferSettings, warehouse: () => undefined, cacheFolder });
}

/** Added to the conformance project, whose models have few columns to follow. */
const COLUMN_FILES = {
  'seeds/catches.csv': 'id,kilos,port\n1,2,a\n',
  'macros/weights.sql': '{% macro tonnes(name) %}{{ name }} / 1000{% endmacro %}',
  'models/catch/landed.sql': "select * from {{ ref('catches') }}",
  'models/catch/weighed.sql': "select id, {{ tonnes('kilos') }} as weight from {{ ref('landed') }}",
  'models/catch/totals.sql':
    "select sum(w.weight) as total, l.port from {{ ref('weighed') }} w join {{ ref('landed') }} l using (id) group by 2",
  'models/catch/catch.yml':
    'models:\n  - name: weighed\n    columns:\n      - name: weight\n        data_tests: [not_null]\n',
};

/** Replacements that change what other files mean, by the files that they are for. Many break the file. */
const EDITS: [files: RegExp, from: RegExp, to: string][] = [
  [/./, /ships/, 'boats'],
  [/./, /boats/, 'ships'],
  [/./, /}}/, ''],
  [/./, /kilos/, 'pounds'],
  [/./, /\bweight\b/, 'mass'],
  [/sql$/, /\bselect\b/, "{{ config(alias='moved', materialized='ephemeral') }} select"],
  [/sql$/, /\bselect\b/, '{{ config(enabled=false) }} select'],
  [/sql$/, /\bselect\b/, "-- {{ ref('layered') }} {{ var('added', 0) }}\nselect"],
  [/catch.*sql$/, /ref\('\w+'\)/, "ref('totals')"],
  [/catch.*sql$/, /select \*/, 'select id, port'],
  [/macros/, /{%-? endmacro/, ' changed $&'],
  [/macros/, /macro (\w+)/, 'macro $1_renamed'],
  [/macros/, /{%-? endmacro -?%}/, ''],
  [/macros/, /{%-? endmacro/, '{{ typo.here if execute }}$&'],
  [/macros/, /macro generate_schema_name.*%}/, '$&{{ typo.here }}'],
  [/macros/, /macro generate_schema_name.*%}/, '$&{{ typo.here if custom_schema_name }}'],
  [/macros/, /macro generate_alias_name.*%}/, "$&{{ typo.here if node.name == 'landed' }}"],
  [/macros/, /macro generate_alias_name.*%}/, '$&x_'],
  [/weights/, /$/, '{% macro generate_database_name(custom, node) %}{{ var("region") }}{% endmacro %}'],
  [/yml$/, /name: (\w+)/, 'name: $1_other'],
  [/yml$/, /materialized: \w+/, 'materialized: ephemeral'],
  [/yml$/, /:\n/, ': [\n'],
  [/dbt_project/, /^vars:$/m, 'vars:\n  added: 1'],
  [/dbt_project/, /, more models/, ''],
  [/profiles/, /target: dev/, 'target: prod'],
  [/profiles/, /target: \w+/, 'target: nowhere'],
  [/profiles/, /database: lake/, 'database: sea'],
  [/profiles/, /type: trino/, 'type: duckdb'],
  [/profiles/, /user: me/, `user: "{{ env_var('UNSET') }}"`],
];

test.each(SEEDS)(
  'after edits, repairs, renames and deletions the live server agrees with a fresh one and one started from the disk cache, seed %i',
  async (seed) => {
    const saved = new Map([
      ...projectFiles(),
      ...Object.entries(COLUMN_FILES),
      ['profiles.yml', DEFAULT_FILES['profiles.yml']],
    ]);
    const listing = [...saved].map(([name, text]) => `//- ${name}\n${text.replaceAll('$0', '').trimEnd()}\n`);
    const fixture = await openFixture(listing.join(''), { env: { HARBOUR_NAME: 'a' } });
    const live = observer(fixture.session.analysis);
    const cacheFolder = new CacheFolder(temporaryFolder(), 'test');
    // It starts from the cache and then follows the edits, until the next look at everything.
    let resumed: Analysis | undefined;
    let restored = 0;
    const pick = picker(seed);
    const buffers = new Map<string, string>();
    const type = (name: string, text: string | undefined) => {
      if (text === undefined) buffers.delete(name);
      else buffers.set(name, text);
      fixture.workspace.setBuffer(fixture.path(name), text);
      resumed?.project.files.setBuffer(fixture.path(name), text);
    };
    const save = (name: string, text: string | undefined) => {
      type(name, undefined);
      if (text === undefined) saved.delete(name);
      else saved.set(name, text);
      fixture.write(name, text);
      resumed?.project.files.changedOnDisk(fixture.path(name));
    };

    const undos: (() => void)[] = [];
    const history: string[] = [];
    const change = (step: number) => {
      const textOf = (name: string) => buffers.get(name) ?? saved.get(name)!;
      const [files, from, to] = pick(EDITS);
      const name = pick([...saved.keys()].filter((each) => files.test(each) && from.test(textOf(each))));
      if (!name) return;
      const [text, onDisk, typed] = [textOf(name), saved.get(name), buffers.get(name)];
      const isMovable = name !== 'dbt_project.yml';
      const action = pick([
        'type',
        'type',
        'type',
        'save',
        'save',
        ...(isMovable ? ['rename', 'delete'] : []),
      ]);
      const moved = name.replace(/[^/]+$/, pick(['moved/$&', `n${step}_$&`]));
      if (action === 'type') type(name, text.replace(from, to));
      else save(name, action === 'save' ? text.replace(from, to) : undefined);
      if (action === 'rename') save(moved, text);
      history.push(`${action} ${name} ${from}`);
      undos.push(() => {
        history.push(`undo ${action} ${name}`);
        if (action === 'rename' && saved.has(moved)) save(moved, undefined);
        if (action !== 'type' || !saved.has(name)) save(name, onDisk);
        type(name, typed);
      });
    };

    const states = new Set<string>();
    for (let step = 0; step < STEPS; step++) {
      // The more is broken, the likelier a repair, and not always of the last change.
      const undone = pick([0, 1, 2, 3, 4]);
      if (undone < undos.length) undos.splice(undone, 1)[0]();
      else change(step);
      const open = [...buffers.keys()].map(fixture.path);
      // Between two looks at everything, a user looks at one file, which leaves most memos unchecked.
      if (pick([true, false])) {
        await live.file(fixture.path(pick([...saved.keys()])));
        continue;
      }
      const actual = await live.everything(open);
      const agrees = (name: string, expected: unknown, own: unknown = actual) =>
        expect(own, `against a ${name} server, after:\n${history.join('\n')}\n`).toEqual(expected);
      agrees('fresh', await observer(reopen(fixture)).everything(open));
      if (resumed) agrees('resumed', await observer(resumed).findings(), actual.findings);

      // The cache is from the last look, and knows nothing of the edits since.
      const cached = reopen(fixture, cacheFolder);
      agrees('cached', await observer(cached).command(), [...actual.findings, ...actual.inDepth]);
      agrees('cached', await observer(cached).everything(open));
      const { outlines, cache } = cached.project;
      if (outlines.all().some(({ key }) => outlines.stored.isStored(key))) restored++;
      // Either kind of process may be the last to write.
      await (resumed && step % 3 === 0 ? resumed.project.cache : cache).save();
      resumed = reopen(fixture, cacheFolder);
      await observer(resumed).findings();
      states.add(JSON.stringify(actual));
    }
    expect(restored).toBeGreaterThan(STEPS / 8);
    expect(states.size).toBeGreaterThan(STEPS / 4);
  },
  300_000,
);

/** What a user can see of a project: SQL, lineage down to the columns, and diagnostics. */
function observer(analysis: Analysis) {
  const { project, compiler, columns } = analysis;
  const { signal } = new AbortController();
  const onError = (error: unknown) => {
    throw error;
  };
  // The editor's own check compares with earlier text, which a fresh server has not seen.
  const checker = new Checker(analysis, { onCommandLine: true, onError });

  async function describe(node: Node) {
    const { sql, problem } = compiler.compile(node);
    const [parents, children] = [project.parents(node), project.children(node)].map((all) =>
      all.map(({ id }) => id),
    );
    const listed = await columns.of(node);
    const traces = [];
    for (const { name } of node.file.includes('catch') ? listed.columns : [])
      traces.push(await columns.trace(node, name));
    const { id, relationName } = node;
    const text = project.description(node);
    return {
      id,
      relationName,
      config: toJson(node.config),
      parents,
      children,
      sql,
      problem,
      text,
      listed,
      traces,
    };
  }

  return {
    findings: () => checker.all(signal),
    command: () => checker.everything({ mayAsk: false, signal }),
    async file(file: string) {
      for (const node of project.nodesInFile(file)) compiler.compile(node);
      return [
        await checker.file(file, signal),
        await checker.inDepth(project.nodesInFile(file), { mayAsk: false, signal }),
      ];
    },
    async everything(open: string[]) {
      const [inOpenFiles, nodes] = [[], []] as unknown[][];
      for (const file of open) inOpenFiles.push(await this.file(file));
      for (const node of project.nodes()) nodes.push(await describe(node));
      return {
        nodes,
        inOpenFiles,
        problems: project.problems(),
        findings: await checker.all(signal),
        inDepth: await checker.inDepth(project.nodes(), { mayAsk: false, signal }),
        macros: project.macros().map(({ id }) => id),
      };
    },
  };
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
