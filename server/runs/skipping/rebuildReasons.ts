import * as l10n from '@vscode/l10n';
import { effectOf } from '../../compile/plan/effects';
import { repr, str, truthy } from '../../jinja';
import { dottedName, type Node, textAt } from '../../project';
import { isRead, splitStatements } from '../../sql/statements';
import { deferChoice } from '../../analysis/defer';
import type { RunHost } from '../host';
import {
  type HiddenInput,
  hiddenInputOf,
  hiddenInputOfHook,
  type SqlContext,
  nondeterministicInputOf,
} from '../../analysis/inputs/hiddenInputs';
import type { CompiledBuild } from './compiledBuild';

/** Whether building the node can change only its own relation. */
export function changesOnlyOwnRelation({ config, language }: Node): boolean {
  const hasHooks = ['pre-hook', 'post-hook', 'sql_header'].some((key) => truthy(config.get(key) ?? null));
  return (
    !hasHooks &&
    language === 'sql' &&
    ['table', 'view', 'incremental', 'seed', 'snapshot'].includes(str(config.get('materialized') ?? null))
  );
}

// Each function below gives the reason why something must not be skipped, or undefined.

export function reasonForRun(session: RunHost): string | undefined {
  const { adapter } = session.project.configuration;
  if (session.dbt.kind !== 'python') return l10n.t('This dbt does not report what it builds.');
  if (!adapter.fingerprintQuery) return l10n.t('There is no fingerprint query for {0}.', adapter.type);
  // dbt favors the state for all that one run does not select.
  if (deferChoice(session.analysis)?.favorsState)
    return l10n.t('Production is favored, so a later wave would not read what an earlier one built.');
  return undefined;
}

export function reasonForKind(node: Node): string | undefined {
  const materialized = textAt(node.config, 'materialized') ?? node.resourceType;
  if (node.language === 'python') return l10n.t('A Python model is never skipped.');
  if (node.resourceType === 'snapshot') return l10n.t('A snapshot is never skipped.');
  if (materialized === 'incremental') return l10n.t('An incremental model is never skipped.');
  if (materialized === 'view') return l10n.t('A view holds no data, so it is always replaced.');
  if (materialized !== 'table')
    return l10n.t('Only a table is skipped, and this is materialized as {0}.', materialized);
  const { values = null, columns = [] } = node.properties ?? {};
  if (repr([values, ...columns.map((column) => column.values)]).includes("'foreign_key'"))
    return l10n.t('It has a foreign key, which is lost when its parent is rebuilt.');
  return undefined;
}

/** Checks the compiled SQL and hooks of a table, or of a view that a table reads. */
export function reasonInBuild(
  node: Node,
  build: CompiledBuild,
  known: Omit<SqlContext, 'relations'>,
): string | undefined {
  const name = dottedName(node);
  if (build.problem) return l10n.t('Headwater cannot compile {0}: {1}', name, build.problem);
  if (build.variesByRun) return l10n.t('The Jinja of {0} reads the clock or the id of the run.', name);
  const context = { ...known, relations: build.inputs.map(({ relation }) => relation) };
  const own = { relation: build.relation, schema: node.schema, alias: node.alias };
  // A view's hooks are ignored, since they have already run when the view is read.
  const hooks =
    node.config.get('materialized') === 'view'
      ? []
      : [...build.header, ...build.hooks.flat(), ...build.writes];
  const found = [
    ...[build.sql, ...build.reads].map((sql) => hiddenInputOf(sql, context)),
    ...hooks.map((sql) => hiddenInputOfHook(sql, own, context)),
  ].find(Boolean);
  return found && describe(name, found);
}

/**
 * Compares the SQL that dbt sent with ours. They differ if a file changed meanwhile, if we compiled it
 * wrongly, or if the project's macros do more than replace the table.
 */
export function reasonInSentSql(
  { project }: RunHost,
  node: Node,
  build: CompiledBuild,
  sent: readonly string[],
): string | undefined {
  const { adapter } = project.configuration;
  const flat = (sql: string): string => project.redact(sql).replace(/\s+/g, ' ').trim();
  const script = flat(sent.join('\n'));
  const expected = [build.sql, ...build.header, ...build.hooks.flat()];
  if (!expected.every((sql) => script.includes(flat(sql))))
    return l10n.t('dbt sent other SQL than Headwater compiled.');

  const writes = sent
    .flatMap((sql) => splitStatements(sql, adapter.dialect))
    .flatMap(({ text }) =>
      isRead(text, adapter.dialect) ? [] : { text, ...effectOf(text, adapter.dialect) },
    );
  const isOwn = (name: readonly string[]): boolean =>
    name
      .at(-1)
      ?.toLowerCase()
      .replace(/__dbt_(tmp|backup)$/, '') === node.alias.toLowerCase();
  for (const { text, verb, targets } of writes) {
    const other = CHANGES_OF_ROWS.includes(verb) ? targets.find((name) => !isOwn(name)) : undefined;
    const found: HiddenInput | undefined = other
      ? { kind: 'write', name: `${verb} ${other.at(-1)}` }
      : nondeterministicInputOf(text, adapter);
    if (found) return describe(dottedName(node), found);
  }
  const replacesTable = writes.some(
    ({ verb, isConditional, targets }) =>
      ['create', 'replace'].includes(verb) && !isConditional && targets.some(isOwn),
  );
  return replacesTable ? undefined : l10n.t('Its materialization did not make the table anew.');
}

const CHANGES_OF_ROWS = ['insert', 'merge', 'update', 'delete', 'truncate'];

function describe(model: string, { kind, name }: HiddenInput): string {
  switch (kind) {
    case 'clock':
      return l10n.t('{0} reads the clock, with {1}.', model, name);
    case 'random':
      return l10n.t('{0} uses random values, from {1}.', model, name);
    case 'session':
      return l10n.t('{0} depends on the session, through {1}.', model, name);
    case 'table':
      return l10n.t('{0} reads {1}, which is outside ref and source.', model, name);
    case 'function':
      return l10n.t('{0} calls {1}, which may give another result each time.', model, name);
    case 'write':
      return l10n.t('Building {0} does more than make its table: {1}', model, name);
  }
}
