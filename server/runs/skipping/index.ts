import * as l10n from '@vscode/l10n';
import { currentTarget } from '../../dbt';
import { dottedName, isTest, type Node } from '../../project';
import type { BuildAction, BuildJob, BuildResult, SentStatement } from '../../protocol/build';
import type { Decision, SkippingResult } from '../../protocol/skipping';
import { buildsOf, notStarted, type RunListener } from '../build/builds';
import { dbtRequestFor, nodesOf, prepareBuild, selectionArguments } from '../build/job';
import type { FinishedRun } from '../history/store';
import type { RunHost } from '../host';
import { doubtOfKind, doubtOfRun, isPlain } from './rebuildReasons';
import { environmentDigest, projectHooks } from './environment';
import { asOneRun } from './history';
import { Judge, type Verdict } from './skipChecker';
import { storedParents } from './compiledBuild';
import { noteLine, summaryLines } from './report';
import { Schedule } from './schedule';

/** Builds the job's node, and then those of its descendants that a build could change. */
export async function buildSkippingUnchanged(
  session: RunHost,
  job: BuildJob,
  listener: RunListener = {},
): Promise<SkippingResult> {
  await session.project.index({ signal: listener.signal });
  const [start] = nodesOf(session, job.nodeIds);
  if (!start) throw new Error(l10n.t('Open a dbt model, seed or snapshot first.'));
  return new SkippingBuild(session, job, start, listener).run();
}

interface Chosen extends Omit<Verdict, 'skips'> {
  node: Node;
}

const SCANS_AT_ONCE = 4;

class SkippingBuild {
  private readonly schedule: Schedule;
  private readonly judge: Judge;
  private readonly environment: string;
  private readonly doubtOfRun: string | undefined;
  private readonly changesOnlyOwnTables: boolean;
  private readonly decisions: Decision[] = [];
  private readonly runs: FinishedRun[] = [];
  private status: BuildResult['status'] = 'success';
  /** The project's runs that have ended, less our own. */
  private otherRuns = 0;

  constructor(
    private readonly session: RunHost,
    private readonly job: BuildJob,
    private readonly start: Node,
    private readonly listener: RunListener,
  ) {
    this.schedule = new Schedule(session.project, start);
    this.judge = new Judge(
      session,
      (node) => this.note(l10n.t('Scanning {0} for its fingerprint…', dottedName(node))),
      listener.signal,
    );
    this.environment = environmentDigest(session);
    this.doubtOfRun = doubtOfRun(session);
    this.changesOnlyOwnTables =
      this.schedule.nodes.every(isPlain) && projectHooks(session.project).length === 0;
  }

  async run(): Promise<SkippingResult> {
    const { session, schedule, listener, decisions } = this;
    const countRun = (): number => this.otherRuns++;
    const startedAt = Date.now();
    const errors: string[] = [];
    session.on('built', countRun);
    try {
      for (let wave = await this.nextWave(); wave.length > 0; wave = await this.nextWave())
        await this.build(wave);
      // Only models that refer to each other are left.
      for (const node of schedule.waiting()) this.decide(node, 'failed', l10n.t('Its parents form a cycle.'));
      await this.testSkipped();
    } catch (error) {
      this.status = listener.signal?.aborted ? 'cancelled' : 'failed';
      if (this.status === 'failed') {
        errors.push(session.project.redact((error as Error).message));
        throw error;
      }
    } finally {
      session.off('built', countRun);
      if (decisions.length > 0) for (const line of summaryLines(decisions)) listener.onLine?.(line);
      if (this.runs.length > 0) {
        const run = asOneRun(this.job, startedAt, this.runs, { status: this.status, decisions }, errors);
        await buildsOf(session).record(run, listener);
      }
    }
    return { status: this.status, decisions };
  }

  /** Settles all that needs no dbt, and gives what one run of dbt can build next. */
  private async nextWave(): Promise<Chosen[]> {
    const { schedule } = this;
    await this.waitForOtherRuns();
    const wave: Chosen[] = [];
    const choose = (chosen: Chosen): void => {
      schedule.set(chosen.node, 'in-wave');
      wave.push(chosen);
    };
    for (let before = Infinity; schedule.waiting().length < before;) {
      before = schedule.waiting().length;
      const toJudge: Node[] = [];
      for (const node of schedule.waiting()) {
        const blocker = schedule.blockerOf(node);
        // What is built whatever its parents hold can share their run, as dbt keeps the order.
        const reason = this.reasonToBuild(node);
        if (blocker) this.decide(node, 'blocked', blockedBy(blocker));
        else if (reason && schedule.isReady(node, 'after-wave')) choose({ node, reason });
        else if (schedule.isReady(node, 'now') && toJudge.length < SCANS_AT_ONCE) toJudge.push(node);
      }
      const verdicts = await Promise.all(
        toJudge.map(async (node) => ({ node, ...(await this.judge.judge(node)) })),
      );
      this.requireSameEnvironment();
      for (const { skips, ...chosen } of verdicts) {
        if (chosen.node === this.start) choose({ ...chosen, reason: askedFor() });
        else if (skips) this.decide(chosen.node, 'skipped', chosen.reason);
        else choose(chosen);
      }
      for (const node of schedule.waiting().filter((each) => this.mayJoinWave(each))) {
        const verdict = await this.judge.judgeAhead(node, (parent) => schedule.isInWave(parent));
        if (verdict) choose({ node, ...verdict });
      }
    }
    return wave;
  }

  /** Each run of dbt costs a parse. A parent may be scanned after the run if only its own build can change it. */
  private mayJoinWave(node: Node): boolean {
    const { schedule } = this;
    if (!this.changesOnlyOwnTables || this.reasonToBuild(node) || schedule.blockerOf(node)) return false;
    const coming = storedParents(this.session.project, node).filter((parent) => schedule.isInWave(parent));
    return (
      coming.length > 0 &&
      coming.every(({ config }) => config.get('materialized') !== 'view') &&
      schedule.isReady(node, 'after-wave')
    );
  }

  /** Undefined when it takes a look at the warehouse to say. */
  private reasonToBuild(node: Node): string | undefined {
    const doubt = this.doubtOfRun ?? doubtOfKind(node);
    if (node !== this.start) return doubt;
    // A model that reads only sources is never a descendant, so a record of it is not worth their scan.
    const needsRecord = storedParents(this.session.project, node).some(
      ({ resourceType }) => resourceType !== 'source',
    );
    return doubt || !needsRecord ? askedFor() : undefined;
  }

  private async build(wave: readonly Chosen[]): Promise<void> {
    const { session, schedule, judge } = this;
    for (const { node, reason } of wave) {
      this.note(l10n.t('Building {0}: {1}', dottedName(node), reason));
      await judge.records.forget(node.id);
    }
    const nodes = wave.map(({ node }) => node);
    const { result, sent } = await this.runDbt('build', nodes);
    const isContained =
      wave.every(({ node, basis }) => basis || isPlain(node)) && projectHooks(session.project).length === 0;
    judge.noteRun(isContained && this.otherRuns === 0 ? nodes : undefined);
    this.otherRuns = 0;

    const statusOf = (node: Node): string | undefined =>
      result.nodes.find(({ nodeId }) => nodeId === node.id)?.status;
    const toRecord: Chosen[] = [];
    for (const chosen of wave) {
      const { node, reason, basis, earlierInputs } = chosen;
      // A dbt that reports no nodes builds everything in one wave.
      const status = statusOf(node) ?? (session.dbt.kind === 'python' ? undefined : result.status);
      const blocker = schedule.blockerOf(node);
      if (status === 'success') this.decide(node, 'built', reason);
      else if (result.status === 'cancelled') this.decide(node, 'blocked', l10n.t('Cancelled.'));
      else if (status === 'skipped' && blocker) this.decide(node, 'blocked', blockedBy(blocker));
      else this.decide(node, 'failed', l10n.t('dbt did not build it. Its output is above.'));
      // Without a record, a model that fails a test is built and tested again before its children are.
      const passes = schedule.testsOf(node).every((test) => !FAILURES.includes(statusOf(test) ?? ''));
      if ((basis || earlierInputs) && status === 'success' && passes) toRecord.push(chosen);
    }
    this.listener.signal?.throwIfAborted();
    for (let index = 0; index < toRecord.length; index += SCANS_AT_ONCE) {
      await Promise.all(
        toRecord.slice(index, index + SCANS_AT_ONCE).map((chosen) => this.record(chosen, sent)),
      );
    }
  }

  private async record({ node, ...verdict }: Chosen, sent: readonly SentStatement[]): Promise<void> {
    try {
      const own = sent.filter(({ nodeId }) => nodeId === node.id).map(({ sql }) => sql);
      const record = await this.judge.recordOf(node, verdict, own);
      this.requireSameEnvironment();
      if (this.otherRuns > 0 || this.session.runner.busy())
        throw new Error(l10n.t('Another run of dbt came between.'));
      await this.judge.records.write(node.id, record);
    } catch (error) {
      this.listener.signal?.throwIfAborted();
      const decision = this.decisions.find(({ nodeId }) => nodeId === node.id) as Decision;
      decision.reason += ` ${l10n.t('It cannot be skipped next time: {0}', (error as Error).message)}`;
    }
  }

  /** So that a build that passes means what it means without skipping. */
  private async testSkipped(): Promise<void> {
    const nodes = this.schedule.untested();
    if (nodes.length === 0) return;
    this.note(l10n.t('Testing the models that were not built.'));
    const { result } = await this.runDbt('test', nodes);
    this.listener.signal?.throwIfAborted();
    const failed = result.nodes.filter(({ status }) => FAILURES.includes(status)).map(({ nodeId }) => nodeId);
    for (const node of nodes) {
      if (this.schedule.testsOf(node).some(({ id }) => failed.includes(id)))
        await this.judge.records.forget(node.id);
    }
  }

  private async runDbt(
    action: BuildAction,
    nodes: readonly Node[],
  ): Promise<{ result: BuildResult; sent: readonly SentStatement[] }> {
    const { session, schedule } = this;
    this.requireSameEnvironment();
    const { job } = prepareBuild(session, {
      root: this.job.root,
      action,
      nodeIds: nodes.map(({ id }) => id),
    });
    const request = await dbtRequestFor(session, job, this.listener.signal);
    const [, ...premature] = await selectionArguments(
      session,
      schedule.prematureTests(nodes),
      this.listener.signal,
    );
    const args = [...(request.args ?? []), ...(premature.length > 0 ? ['--exclude', ...premature] : [])];
    const run = await buildsOf(session).runUnrecorded(job, this.listener, { ...request, args });
    if (run) {
      this.runs.push(run);
      this.otherRuns--;
    }
    const result = run?.result ?? notStarted();
    if (result.status !== 'success') this.status = result.status;
    for (const { nodeId, status } of result.nodes) {
      const node = session.project.node(nodeId);
      if (node && isTest(node) && FAILURES.includes(status)) schedule.noteFailedTest(node);
    }
    return { result, sent: run?.statements ?? [] };
  }

  private async waitForOtherRuns(): Promise<void> {
    while (this.session.runner.busy()) await this.session.runner.busy();
    this.listener.signal?.throwIfAborted();
    if (this.otherRuns > 0) this.judge.noteRun();
    this.otherRuns = 0;
  }

  private requireSameEnvironment(): void {
    const { session } = this;
    if (currentTarget(session.project) === this.job.target && environmentDigest(session) === this.environment)
      return;
    throw new Error(l10n.t('The target or its settings changed, so the build has stopped.'));
  }

  private decide(node: Node, outcome: Decision['outcome'], reason: string): void {
    const name = dottedName(node);
    this.schedule.set(node, outcome);
    this.decisions.push({ nodeId: node.id, name, outcome, reason: this.session.project.redact(reason) });
    if (outcome === 'failed') this.status = 'failed';
    if (outcome !== 'skipped') return;
    this.note(l10n.t('Skipping {0}: {1}', name, reason));
    buildsOf(this.session).noteStatus(this.job.target, {
      nodeId: node.id,
      status: 'skipped',
      startedAt: Date.now(),
      message: reason,
    });
  }

  private note(text: string): void {
    this.listener.onLine?.(noteLine(this.session.project.redact(text)));
  }
}

const FAILURES = ['fail', 'error'];

function askedFor(): string {
  return l10n.t('The build starts here.');
}

function blockedBy(blocker: Node): string {
  return isTest(blocker)
    ? l10n.t('The test {0} failed.', blocker.name)
    : l10n.t('{0} was not built.', dottedName(blocker));
}
