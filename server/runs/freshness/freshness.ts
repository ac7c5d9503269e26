import fs from 'node:fs/promises';
import path from 'node:path';
import { currentTarget, inTemporaryFolder } from '../../dbt';
import { freshnessSetting, type Node, toJson } from '../../project';
import type { NodeResult } from '../../protocol/build';
import type { SourceFreshness } from '../../protocol/freshness';
import { buildsOf } from '../build/builds';
import { isFreshnessResult } from '../build/failures';
import { dbtRequestFor, prepareBuild } from '../build/job';
import type { RunHost } from '../host';

interface Verdict {
  result: SourceFreshness;
  /** See `criteriaOf`. */
  criteria: string | undefined;
}

/** What `dbt source freshness` has said of one project's sources, by target. */
export class Freshness {
  private readonly byTarget = new Map<string | undefined, Map<string, Verdict>>();

  constructor(private readonly session: RunHost) {}

  /** Leaves out a verdict while its source has other limits, or names another table, than dbt checked. */
  known(): SourceFreshness[] {
    const { project } = this.session;
    return [...(this.byTarget.get(currentTarget(project))?.values() ?? [])]
      .filter(({ result, criteria }) => criteria === criteriaOf(project.node(result.nodeId)))
      .map(({ result }) => result);
  }

  /**
   * Checks these sources, or all for none. Throws a message for the user when dbt checked nothing.
   * `agreedTarget` is the one that the user was asked about, whichever is current by now.
   */
  async check(
    nodeIds: readonly string[],
    signal?: AbortSignal,
    agreedTarget?: string,
  ): Promise<SourceFreshness[]> {
    const { session } = this;
    const prepared = prepareBuild(session, {
      root: session.root,
      action: 'freshness',
      nodeIds: [...nodeIds],
    });
    const job = { ...prepared.job, target: agreedTarget ?? prepared.job.target };
    const sources = session.project.nodes().filter(({ resourceType }) => resourceType === 'source');
    const criteria = new Map(sources.map((source) => [source.id, criteriaOf(source)]));
    const request = await dbtRequestFor(session, job, signal);
    // The age is in no event, only in this file; our own copy leaves the user's target/sources.json alone.
    return inTemporaryFolder(async (folder) => {
      const output = path.join(folder, 'sources.json');
      const args = [...(request.args ?? []), `--output=${output}`];
      const { status, errors, nodes } = await buildsOf(session).run(job, { signal }, { ...request, args });
      if (status === 'cancelled') return [];
      if (errors.length > 0) throw new Error(errors.join('\n'));
      const results = resultsOf(nodes, JSON.parse(await fs.readFile(output, 'utf8')) as SourcesArtifact);
      const checked = results.map(
        (result) => [result.nodeId, { result, criteria: criteria.get(result.nodeId) }] as const,
      );
      this.byTarget.set(job.target, new Map([...(this.byTarget.get(job.target) ?? []), ...checked]));
      return results;
    });
  }
}

/** All that decides a source's verdict, other than its rows and the time. */
function criteriaOf(source: Node | undefined): string | undefined {
  if (!source) return undefined;
  const keys = ['freshness', 'loaded_at_field', 'loaded_at_query'] as const;
  return JSON.stringify([source.relationName, ...keys.map((key) => toJson(freshnessSetting(source, key)))]);
}

interface SourcesArtifact {
  results: {
    unique_id: string;
    status: string;
    max_loaded_at?: string;
    max_loaded_at_time_ago_in_s?: number;
  }[];
}

function resultsOf(nodes: readonly NodeResult[], artifact: SourcesArtifact): SourceFreshness[] {
  const checkedAt = Date.now();
  const entries = new Map(artifact.results.map((entry) => [entry.unique_id, entry]));
  // After a hook has failed, dbt skips the sources and gives them no message.
  const failedHook = nodes.find(({ nodeId, status }) => !isFreshnessResult(nodeId) && status === 'error');
  return nodes
    .filter(({ nodeId }) => isFreshnessResult(nodeId))
    .map(({ nodeId, message }): SourceFreshness => {
      // Some versions leave a failed check out of the file.
      const entry = entries.get(nodeId);
      const status = entry?.status;
      if (status !== 'pass' && status !== 'warn' && status !== 'error')
        return { nodeId, status: 'failed', checkedAt, message: message ?? failedHook?.message };
      // dbt dates a table with no rows to the year 1.
      const isEmpty = entry?.max_loaded_at?.startsWith('0001-');
      return {
        nodeId,
        status,
        checkedAt,
        ageSeconds: isEmpty ? undefined : entry?.max_loaded_at_time_ago_in_s,
      };
    });
}
