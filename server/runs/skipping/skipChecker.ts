import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import type { AdapterRecord } from '../../adapters';
import { Answers } from '../../compile/answers';
import { currentTarget } from '../../dbt';
import { dottedName, type Node } from '../../project';
import { type Warehouse, WarehouseCache } from '../../warehouse';
import { deferOptions } from '../../analysis/defer';
import { select } from '../../project/select';
import type { RunHost } from '../host';
import { doubtOfRecipe, doubtOfSent } from './rebuildReasons';
import { configDigest, environmentDigest } from './environment';
import { digestOf, doubtfulFunctions } from './fingerprint';
import { type Recipe, recipeOf } from './compiledBuild';
import { type BuildRecord, BuildRecords } from './records';
import { Scans } from './fingerprintCache';

export interface Verdict {
  skips: boolean;
  reason: string;
  /** What the table is about to be built from. Absent when that is not all that it depends on. */
  basis?: Basis;
  /** In place of `basis`, when some parents are built in the same run: the fingerprints of the others. */
  earlierInputs?: BuildRecord['inputs'];
}

interface Basis {
  recipe: Recipe;
  record: Omit<BuildRecord, 'output'>;
}

/** Says whether a table may be skipped, and keeps the records that this rests on. Any fault means a rebuild. */
export class Judge {
  readonly records: BuildRecords;
  private readonly warehouse: Warehouse;
  private readonly scans: Scans;
  private readonly answers: Answers;
  private readonly excluded: ReadonlySet<string>;
  private readonly environment: string;
  private functions: Promise<Set<string>> | undefined;

  constructor(
    private readonly session: RunHost,
    onScan: (node: Node) => void,
    private readonly signal?: AbortSignal,
  ) {
    // This one connection serves throughout. A switch of target closes it, so no answer comes from elsewhere.
    this.warehouse = session.warehouse();
    this.records = new BuildRecords(session.storageDir, currentTarget(session.project));
    this.scans = new Scans(this.warehouse, this.adapter, onScan, signal);
    this.answers = new Answers(new WarehouseCache({ warehouse: () => this.warehouse }));
    this.excluded = excludedNodes(session);
    this.environment = environmentDigest(session);
  }

  async judge(node: Node): Promise<Verdict> {
    try {
      const basis = await this.basisOf(node);
      const reason = await this.changeOf(node, basis);
      if (reason) return { skips: false, reason, basis };
      return { skips: true, reason: l10n.t("Its SQL, its parents' data and its table are unchanged.") };
    } catch (error) {
      this.signal?.throwIfAborted();
      return { skips: false, reason: (error as Error).message };
    }
  }

  /**
   * A table with no record is built whatever its parents hold, so it need not wait for those that are
   * `coming`. Undefined when it must.
   */
  async judgeAhead(node: Node, isComing: (parent: Node) => boolean): Promise<Verdict | undefined> {
    if (await this.records.read(node.id)) return undefined;
    try {
      const recipe = await this.recipeOf(node);
      if (await this.doubtOf(node, recipe, new Set())) return undefined;
      const earlierInputs = await this.scans.ofAll(recipe.inputs.filter((input) => !isComing(input.node)));
      return { skips: false, reason: noRecord(), earlierInputs };
    } catch {
      this.signal?.throwIfAborted();
      return undefined;
    }
  }

  /** Call after each run of dbt: with what it built, if it can have changed nothing else. */
  noteRun(built?: readonly Node[]): void {
    this.scans.forget(built);
    this.answers.forget();
    if (!built) this.functions = undefined;
  }

  /** The record of a build that succeeded. Rejects with the reason why there can be none. */
  async recordOf(node: Node, verdict: Omit<Verdict, 'skips'>, sent: readonly string[]): Promise<BuildRecord> {
    const { recipe, record } = verdict.basis ?? (await this.basisOf(node));
    const inputs = { ...record.inputs, ...verdict.earlierInputs };
    const doubt = doubtOfSent(this.session, node, recipe, sent);
    if (doubt) throw new Error(doubt);
    if (!isDeepStrictEqual(await this.scans.ofAll(recipe.inputs), inputs))
      throw new Error(l10n.t('A parent changed while it was being built.'));
    return { ...record, output: await this.scans.of({ node, relation: recipe.relation }) };
  }

  /** Rejects with the reason why the table depends on more than a record can hold. */
  private async basisOf(node: Node): Promise<Basis> {
    const recipe = await this.recipeOf(node);
    const doubt = await this.doubtOf(node, recipe, new Set());
    if (doubt) throw new Error(doubt);
    const record = {
      sql: digestOf(recipe.sql),
      hooks: digestOf([recipe.header, recipe.hooks, recipe.writes]),
      config: configDigest(this.session.project, node),
      environment: this.environment,
      inputs: await this.scans.ofAll(recipe.inputs),
    };
    return { recipe, record };
  }

  /** Looks through views: a fingerprint has what a view gives now, and not what it will give dbt. */
  private async doubtOf(node: Node, recipe: Recipe, seen: Set<string>): Promise<string | undefined> {
    const excluded = [node, ...recipe.inputs.map((input) => input.node)].find(({ id }) =>
      this.excluded.has(id),
    );
    if (excluded) return l10n.t('{0} is excluded from fingerprints.', dottedName(excluded));
    const { adapter } = this;
    this.functions ??= doubtfulFunctions(this.warehouse, adapter, this.signal);
    let doubt = doubtOfRecipe(node, recipe, { adapter, doubtfulFunctions: await this.functions });
    for (const { node: parent } of recipe.inputs) {
      if (parent.config.get('materialized') !== 'view' || seen.has(parent.id)) continue;
      doubt ??= await this.doubtOf(parent, await this.recipeOf(parent), seen.add(parent.id));
    }
    return doubt;
  }

  private async changeOf(node: Node, { recipe, record }: Basis): Promise<string | undefined> {
    const last = await this.records.read(node.id);
    if (!last) return noRecord();
    if (last.sql !== record.sql) return l10n.t('Its compiled SQL changed.');
    if (last.hooks !== record.hooks) return l10n.t('Its hooks changed.');
    if (last.config !== record.config) return l10n.t('Its config changed.');
    if (last.environment !== record.environment)
      return l10n.t("dbt, its arguments, the connection or a macro that replaces one of dbt's changed.");
    const changed = recipe.inputs.filter(({ node: { id } }) => last.inputs[id] !== record.inputs[id]);
    if (changed.length > 0)
      return l10n.t('The data of {0} changed.', changed.map((input) => dottedName(input.node)).join(', '));
    if (recipe.storedAs !== 'table') return l10n.t('Its table is gone.');
    if (last.output !== (await this.scans.of({ node, relation: recipe.relation })))
      return l10n.t('Its table was changed after its last build.');
    return undefined;
  }

  private recipeOf(node: Node): Promise<Recipe> {
    const { session, signal } = this;
    return recipeOf(session.project.indexes, node, this.answers, {
      ...deferOptions(session.analysis),
      signal,
    });
  }

  private get adapter(): AdapterRecord {
    return this.session.project.configuration.adapter;
  }
}

function noRecord(): string {
  return l10n.t('There is no record of its last build on this target.');
}

function excludedNodes({ project, settings }: RunHost): Set<string> {
  const selectors = (settings.excludeFromFingerprints ?? []).filter((selector) => selector.trim() !== '');
  try {
    return new Set(selectors.flatMap((selector) => select(project, selector).map(({ id }) => id)));
  } catch (error) {
    throw new Error(`headwater.excludeFromFingerprints: ${(error as Error).message}`);
  }
}
