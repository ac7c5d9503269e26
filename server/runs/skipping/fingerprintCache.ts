import * as l10n from '@vscode/l10n';
import type { AdapterRecord } from '../../adapters';
import { dottedName, type Node } from '../../project';
import type { Warehouse } from '../../warehouse';
import { takeFingerprint } from './fingerprint';
import type { Input } from './compiledBuild';

/** The fingerprints of one build. A table is scanned once, until something may have changed it. */
export class FingerprintCache {
  private readonly taken = new Map<string, { node: Node; fingerprint: Promise<string> }>();

  constructor(
    private readonly warehouse: Warehouse,
    private readonly adapter: AdapterRecord,
    private readonly onScan: (node: Node) => void,
    private readonly signal?: AbortSignal,
  ) {}

  /** Rejects with a reason for the user. */
  of({ node, relation }: Input): Promise<string> {
    const known = this.taken.get(relation);
    if (known) return known.fingerprint;
    this.onScan(node);
    const fingerprint = takeFingerprint(this.warehouse, this.adapter, relation, this.signal).catch(
      (error: Error) => {
        throw new Error(l10n.t('{0} could not be fingerprinted: {1}', dottedName(node), error.message));
      },
    );
    this.taken.set(relation, { node, fingerprint });
    return fingerprint;
  }

  /** The fingerprints of several inputs, by unique id. */
  async ofAll(inputs: readonly Input[]): Promise<Record<string, string>> {
    const fingerprints: Record<string, string> = {};
    for (const input of inputs) fingerprints[input.node.id] = await this.of(input);
    return fingerprints;
  }

  /** Call after a run of dbt, with what it built. Without `built`, all are forgotten. */
  forget(built?: readonly Node[]): void {
    for (const [relation, { node }] of this.taken) {
      // A source may be another name for a model's table.
      const isStale = (each: Node): boolean =>
        each.id === node.id || each.alias.toLowerCase() === node.alias.toLowerCase();
      // Others write to sources at any time, and so to the views over them.
      const isOurs = node.resourceType !== 'source' && node.config.get('materialized') !== 'view';
      if (!built || !isOurs || built.some(isStale)) this.taken.delete(relation);
    }
  }
}
