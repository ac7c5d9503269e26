import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { dottedName } from '../../project';
import { currentTarget, type DbtOutcome } from '../../dbt';
import type { SourceFreshness } from '../../protocol/freshness';
import { nodesOf, requireDbt, selectionArguments } from '../build/job';
import type { RunHost } from '../host';

/** What `dbt source freshness` has said of one project's sources, by target. */
export class Freshness {
  private readonly byTarget = new Map<string | undefined, Map<string, SourceFreshness>>();

  constructor(private readonly session: RunHost) {}

  known(): SourceFreshness[] {
    return [...(this.byTarget.get(currentTarget(this.session.project))?.values() ?? [])];
  }

  /** Checks these sources, or all for none. Throws a message for the user when dbt checked nothing. */
  async check(nodeIds: readonly string[], signal?: AbortSignal): Promise<SourceFreshness[]> {
    requireDbt(this.session);
    const target = currentTarget(this.session.project);
    const nodes = nodesOf(this.session, nodeIds);
    const selection = await selectionArguments(this.session, nodes);
    // The age is in no event, only in this file; our own copy leaves the user's target/sources.json alone.
    const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'headwater-freshness-'));
    try {
      const output = path.join(folder, 'sources.json');
      const args = [...selection, `--output=${output}`];
      const outcome = await this.session.runner.run({
        command: ['source', 'freshness'],
        args,
        target,
        signal,
      });
      if (outcome.status === 'cancelled') return [];
      if (outcome.errors.length > 0) throw new Error(outcome.errors.join('\n'));
      if (outcome.selectedNothing) {
        const subject = nodes.length > 0 ? `${nodes.map(dottedName).join(', ')} has no` : 'No source has a';
        throw new Error(
          `${subject} freshness check. Give it a "freshness" with warn_after or error_after, and a loaded_at_field.`,
        );
      }
      const results = resultsOf(outcome, JSON.parse(await fs.readFile(output, 'utf8')) as SourcesArtifact);
      const checked = results.map((result) => [result.nodeId, result] as const);
      this.byTarget.set(target, new Map([...(this.byTarget.get(target) ?? []), ...checked]));
      return results;
    } finally {
      await fs.rm(folder, { recursive: true, force: true });
    }
  }
}

interface SourcesArtifact {
  results: {
    unique_id: string;
    status: string;
    max_loaded_at?: string;
    max_loaded_at_time_ago_in_s?: number;
  }[];
}

function resultsOf(outcome: DbtOutcome, artifact: SourcesArtifact): SourceFreshness[] {
  const checkedAt = Date.now();
  const entries = new Map(artifact.results.map((entry) => [entry.unique_id, entry]));
  return outcome.nodes
    .filter(({ nodeId }) => nodeId.startsWith('source.'))
    .map(({ nodeId, message }): SourceFreshness => {
      // Some versions leave a failed check out of the file.
      const entry = entries.get(nodeId);
      const status = entry?.status;
      if (status !== 'pass' && status !== 'warn' && status !== 'error')
        return { nodeId, status: 'failed', checkedAt, message };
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
