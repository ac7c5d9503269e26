import { isDeepStrictEqual } from 'node:util';
import type { Evidence, Facts, Summary } from './facts';

/** The trees and analyses of a thousand ancestors take hundreds of megabytes. */
const KEPT_IN_FULL = 40;

/** What has been worked out for each node: a summary of all, and the whole facts of those last used. */
export class FactMemory {
  private readonly summaries = new Map<string, Summary>();
  private readonly recent = new Map<string, Facts>();

  summary(evidence: Evidence): Summary | undefined {
    const known = this.summaries.get(evidence.node.id);
    return known && sameEvidence(known, evidence) ? { ...known, ...evidence } : undefined;
  }

  facts(evidence: Evidence): Facts | undefined {
    const known = this.recent.get(evidence.node.id);
    if (!known || !sameEvidence(known, evidence)) return undefined;
    this.touch(known);
    return { ...known, ...evidence };
  }

  /** The node's last tree, if its SQL is still the same. */
  parsed(evidence: Evidence): Facts['parsed'] {
    const known = this.recent.get(evidence.node.id);
    return known && sameSql(known, evidence) ? known.parsed : undefined;
  }

  /** An unchanged table stays the same object, by which children see that they need no new analysis. */
  remember(facts: Facts): Facts {
    const before = this.summaries.get(facts.node.id)?.table;
    const kept = before && isDeepStrictEqual(before, facts.table) ? { ...facts, table: before } : facts;
    this.summaries.set(facts.node.id, summarize(kept));
    this.touch(kept);
    return kept;
  }

  private touch(facts: Facts): void {
    const { recent } = this;
    recent.delete(facts.node.id);
    recent.set(facts.node.id, facts);
    const [oldest = ''] = recent.keys();
    if (recent.size > KEPT_IN_FULL) recent.delete(oldest);
  }
}

export function summarize({ parsed: _parsed, query, ...rest }: Facts): Summary {
  if (!query) return rest;
  const { analysis: _analysis, ...outline } = query;
  return { ...rest, query: outline };
}

function sameSql(a: Evidence, b: Evidence): boolean {
  return a.compiled?.sql === b.compiled?.sql && a.dialect === b.dialect;
}

function sameEvidence(a: Evidence, b: Evidence): boolean {
  return (
    a.node === b.node &&
    sameSql(a, b) &&
    a.catalog === b.catalog &&
    a.compiled?.asksWarehouse === b.compiled?.asksWarehouse &&
    a.compiled?.readStandInType === b.compiled?.readStandInType &&
    a.compiled?.problem?.message === b.compiled?.problem?.message &&
    a.parents.length === b.parents.length &&
    a.parents.every(({ node, table }, index) => {
      const other = b.parents[index];
      return table === other?.table && node.relationName === other.node.relationName;
    }) &&
    a.documented === b.documented &&
    a.seed === b.seed
  );
}
