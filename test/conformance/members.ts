import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Database } from '../../server/compile/context/adapter/database';
import { Context } from '../../server/compile/context/context';
import * as jinja from '../../server/jinja';
import { JinjaError, PyObject, str, Undefined, type Value } from '../../server/jinja';
import { DbtError, define } from '../../server/project';
import { warmPythonPath, repository, runOrThrow, temporaryFolder, type DbtName } from '../support';
import { sessionAt } from '../support/plans';
import { type Cases, ON_A_DATABASE } from './memberCases';

/** A value as list_members.py describes it. A member that is null is one that dbt hides. */
interface Tree {
  type?: string;
  text?: string;
  callable?: true;
  result?: Tree;
  items?: [string, Tree][];
  list?: Tree[];
  members?: Record<string, Tree | null>;
}

type Contexts = Record<string, { names: Record<string, Tree>; rendered: Record<string, string | null> }>;

/**
 * Every member of every object in dbt's context is the same in ours, or is refused as unsupported.
 * The project needs the overlays `recent`, `warehouse` and `members`.
 *
 * @param select Compiles only this model and its tests, which is quicker, in place of the whole project.
 */
export async function expectSameMembers(
  root: string,
  select?: string,
  dbt: DbtName = 'dbt',
  cases: Cases = ON_A_DATABASE,
) {
  const flags = { select: select ? [`${select}.sql`] : [] };
  const contexts = await contextsOfDbt(root, select ? ['--select', ...flags.select] : [], dbt, cases);
  const session = await sessionAt(root, { dbt });
  await session.learnAdapter();
  const { analysis } = session;
  const { project, compiler } = analysis;
  const { answers } = compiler;
  const selected = select ? project.nodesNamed(select) : project.nodes();
  const walks: Walk[] = [];
  for (const [id, { names, rendered }] of Object.entries(contexts)) {
    const node = project.indexes.graph.parsedNodes().find((each) => each.id === id);
    const walk = await answers.asking((link) => {
      const connect = (own: Context) => new Database(own, link);
      const context = new Context(project.indexes, { node, connect, selected, flags });
      const walk = new Walk();
      if (node?.name === 'members') addSubjects(context, cases);
      for (const [name, tree] of Object.entries(names))
        walk.compare(`${id}: ${name}`, tree, () => context.lookup(name));
      for (const [expression, text] of Object.entries(rendered)) walk.render(context, expression, text);
      return walk;
    });
    walks.push(walk);
  }
  const all = (part: 'differences' | 'refused') => walks.flatMap((walk) => walk[part]);
  expect(walks.reduce((sum, walk) => sum + walk.count, 0)).toBeGreaterThan(cases.leastCompared);
  expect(all('differences').filter((each) => !cases.ignored?.test(each))).toEqual([]);
  expect(all('refused').filter((path) => NEVER_REFUSED.test(path))).toEqual([]);
  return analysis;
}

async function contextsOfDbt(root: string, flags: string[], dbt: DbtName, cases: Cases): Promise<Contexts> {
  const output = join(temporaryFolder(), 'contexts.json');
  const script = join(repository, 'test/conformance/list_members.py');
  const args = [
    script,
    output,
    JSON.stringify(cases.subjects),
    JSON.stringify(cases.expressions),
    ...flags,
    ...cases.flags,
  ];
  await runOrThrow(warmPythonPath(dbt), args, { cwd: root, env: { ...process.env, DO_NOT_TRACK: '1' } });
  return JSON.parse(readFileSync(output, 'utf8'));
}

function addSubjects(context: Context, { subjects }: Cases) {
  for (const [name, expression] of Object.entries(subjects)) {
    context.set(
      'keep',
      define('keep(value)', (value = null) => (context.set(name, value), null)),
    );
    context.render(`{% do keep(${expression}) %}`);
  }
}

/** Plain data, down to the members of a microbatch model's `begin`, which is a datetime. */
const NEVER_REFUSED = /: (model|graph|target|selected_resources)\b(?!.*\.begin\.)/;

/** dbt fills these in the order of a set, or of a folder's listing. */
const UNORDERED =
  /: (selected_resources|graph\.\w+|invocation_args_dict|exceptions|modules\.\w+)$|\.\w+able_relations$/;

class Walk {
  readonly differences: string[] = [];
  readonly refused: string[] = [];
  count = 0;

  compare(path: string, tree: Tree | null, read: () => Value | undefined) {
    this.count++;
    try {
      const value = read();
      const isDefined = value !== undefined && !(value instanceof Undefined);
      if (tree && isDefined) this.compareValue(path, tree, value);
      else this.expect(path, tree ? 'defined' : 'undefined', isDefined ? 'defined' : 'undefined');
    } catch (error) {
      if (!isTemplateError(error)) throw error;
      if (isRefusal(error)) this.refused.push(path);
      else this.expect(path, 'a value', error.message);
    }
  }

  render(context: Context, expression: string, expected: string | null) {
    try {
      this.expect(expression, expected ?? 'an error', context.render(`{{ ${expression} }}`));
    } catch (error) {
      if (!isTemplateError(error)) throw error;
      if (expected !== null || isRefusal(error))
        this.expect(expression, expected ?? 'an error', error.message);
    }
  }

  private compareValue(path: string, tree: Tree, value: Value) {
    const { type, text, callable, result, items, list, members = {} } = tree;
    // An object that refuses to be printed still has its members compared.
    if (text !== undefined) this.compare(path, {}, () => (this.expect(path, text, str(value)), null));
    if (list) this.compareList(path, list, jinja.iterate(value));
    if (type) this.expect(`${path} (type)`, type, jinja.typeName(value));
    if (callable && !(value instanceof PyObject && value.call)) this.expect(path, 'a function', str(value));
    if (result) this.compare(`${path}()`, result, () => jinja.call(value, []));
    if (items) {
      const keys = jinja.iterate(value);
      const listed = (names: string[]) => (UNORDERED.test(path) ? names.sort() : names).join(' ');
      this.expect(`${path} (keys)`, listed(items.map(([key]) => key)), listed(keys.map(str)));
      for (const [name, item] of items) {
        const key = keys.find((each) => str(each) === name);
        if (key !== undefined) this.compare(`${path}.${name}`, item, () => jinja.getItem(value, key));
      }
    }
    for (const [name, member] of Object.entries(members))
      this.compare(`${path}.${name}`, member, () => jinja.getAttr(value, name));
  }

  private compareList(path: string, trees: Tree[], values: Value[]) {
    if (UNORDERED.test(path) || trees.length !== values.length) {
      const listed = (texts: unknown[]) => `${texts.length}: ${texts.sort().join(' ')}`;
      return this.expect(path, listed(trees.map(({ text }) => text)), listed(values.map(str)));
    }
    trees.forEach((tree, index) => this.compare(`${path}[${index}]`, tree, () => values[index]));
  }

  private expect(path: string, dbt: string, ours: string) {
    if (dbt !== ours) this.differences.push(`${path}\n  dbt:  ${dbt}\n  ours: ${ours}`);
  }
}

function isTemplateError(error: unknown): error is Error {
  return error instanceof JinjaError || error instanceof DbtError;
}

function isRefusal(error: Error) {
  return error instanceof JinjaError && error.kind === 'unsupported';
}
