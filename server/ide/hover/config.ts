import * as l10n from '@vscode/l10n';
import { hooksWithOrigins } from '../../compile/plan/origins';
import type { HookKind } from '../../compile/plan/types';
import { str } from '../../jinja';
import {
  asDict,
  canonicalKey,
  displayName,
  listAt,
  type Node,
  type Span,
  textAt,
  unique,
} from '../../project';
import { listed } from '../markdown';
import { locateOrigin, locateSetting } from '../../analysis/plans/places';
import { configValues } from '../adapter/configKeys';
import { hookPhasesOf, USUAL_PHASES } from '../adapter/hookPhases';
import { CONFIG_KEYS } from '../adapter/configDocs';
import { readersOf } from '../navigation/definition';
import { paragraphs, table, type Writer } from './writer';

const HOOK_KINDS: readonly HookKind[] = ['pre-hook', 'post-hook'];
/** The keys whose layers add up. For any other, the last layer wins. */
const MERGED_KEYS = ['tags', 'packages', 'meta', 'quoting', 'column_types', 'docs', 'contract', 'grants'];
const MAX_READERS = 5;

/** Every key that something sets, with where, and then the hooks. */
export function describeConfig(write: Writer, node: Node): string {
  const { configuration } = write.project;
  const written = node.configLayers.flatMap(({ values }) =>
    values.keys().map((key) => canonicalKey(configuration, str(key))),
  );
  const rows = unique(['materialized', ...written])
    .filter((key) => !isHookKind(key) && node.config.has(key))
    .map((key) => [write.text(key), write.value(node.config.get(key) ?? null), originsOf(write, node, key)]);
  return paragraphs([
    l10n.t(
      'Config of {0} on {1}',
      `**${write.text(displayName(node))}**`,
      write.text(configuration.profile.targetName),
    ),
    table([l10n.t('Key'), l10n.t('Value'), l10n.t('Set in')], rows),
    describeHooks(write, node, HOOK_KINDS),
  ]);
}

/** What a key means, what it comes to for a node, and which macros act on it. */
export function describeSetting(write: Writer, written: string, node: Node | undefined): string | undefined {
  const { project } = write;
  const key = canonicalKey(project.configuration, written);
  const value = node?.config.get(key);
  const choices = configValues(project, written).map((choice) => write.code(String(choice)));
  const readers = new Map(readersOf(project, written).map(({ macro, span }) => [macro.name, span]));
  const links = [...readers].map(([name, span], index) =>
    index < MAX_READERS ? write.link(span, name) : '',
  );
  const body = paragraphs([
    Object.hasOwn(CONFIG_KEYS, written) && write.text(CONFIG_KEYS[written]),
    node && isHookKind(key)
      ? describeHooks(write, node, [key])
      : node && value !== undefined && `${write.value(value)} · ${originsOf(write, node, key)}`,
    choices.length > 0 && l10n.t('Choices: {0}', choices.join(', ')),
    links.length > 0 && l10n.t('Read by {0}', listed(links, MAX_READERS)),
  ]);
  return body ? paragraphs([`**${write.text(written)}** · config`, body]) : undefined;
}

function originsOf(write: Writer, node: Node, key: string): string {
  const { project } = write;
  const places = node.configLayers.flatMap(({ values, place }): (() => Span)[] => {
    const spelling = values
      .keys()
      .map(str)
      .find((each) => canonicalKey(project.configuration, each) === key);
    return spelling === undefined ? [] : [() => locateSetting(project, place, spelling)];
  });
  const links = (MERGED_KEYS.includes(key) ? places : places.slice(-1)).map((locate) => write.link(locate()));
  return unique(links).join(', ') || l10n.t("dbt's default");
}

function describeHooks(write: Writer, node: Node, kinds: readonly HookKind[]): string {
  const { project } = write;
  const hooks = kinds.flatMap((kind) =>
    hooksWithOrigins(node, kind).map(({ code, origin }, index) => ({
      kind,
      isInTransaction: asDict(listAt(node.config, kind)[index]).get('transaction') !== false,
      cells: [kind, write.code(code || ' '), write.link(locateOrigin(project, origin))],
    })),
  );
  if (hooks.length === 0) return '';
  const materialized = textAt(node.config, 'materialized') ?? '';
  const materialization = project.materialization(materialized);
  const phases =
    materialized === 'ephemeral'
      ? []
      : ((materialization && hookPhasesOf(project, materialization)) ?? USUAL_PHASES);
  const run = unique(
    phases.flatMap(({ kind, isInTransaction }) =>
      hooks.filter((hook) => hook.kind === kind && hook.isInTransaction === isInTransaction),
    ),
  );
  const rows = [
    ...run.map(({ cells }, index) => [String(index + 1), ...cells]),
    ...hooks.filter((hook) => !run.includes(hook)).map(({ cells }) => [l10n.t('never'), ...cells]),
  ];
  return table([l10n.t('Runs'), l10n.t('Hook'), 'SQL', l10n.t('Set in')], rows);
}

function isHookKind(key: string): key is HookKind {
  return HOOK_KINDS.includes(key as HookKind);
}
