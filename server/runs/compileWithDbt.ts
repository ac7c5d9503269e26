import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { deferArguments } from './deferArguments';
import { currentTarget, type DbtOutcome, isAtLeast, selectorsFor } from '../dbt';
import type { Node } from '../project';
import type { DbtCompilation } from '../protocol/preview';
import type { RunHost } from './host';

/** How dbt says that a template asked for the warehouse under `--no-introspect`. */
const NO_CONNECTION = /connection never acquired/i;

/**
 * Has dbt compile a node as it is saved. Once connected, dbt runs whatever the template sends, writes
 * included, so without `mayConnect` it is kept from connecting, or not started if it cannot be.
 */
export async function compileWithDbt(
  session: RunHost,
  node: Node,
  mayConnect: boolean,
  signal?: AbortSignal,
): Promise<DbtCompilation> {
  session.requireTrust();
  const { project, dbt } = session;
  if (dbt.kind === 'none') throw new Error(dbt.message);
  const dbtVersion = dbt.kind === 'python' ? dbt.installation.version : dbt.version;
  // dbt 1.5 brought both the flags below and wildcards in selectors.
  const isRecent = dbt.kind !== 'python' || isAtLeast(dbt.installation.version, 1, 5);
  const needsConnection = { kind: 'needsConnection', target: currentTarget(project) ?? '' } as const;
  if (!mayConnect && !(dbt.kind === 'python' && isRecent)) return needsConnection;

  const args = [
    ...(mayConnect ? [] : ['--no-introspect', '--no-populate-cache']),
    ...(session.analysis.compileOptions(node).fullRefresh ? ['--full-refresh'] : []),
    ...deferArguments(session, 'compile'),
    // dbt would also compile the node's tests, and run what their templates send.
    ...(isRecent
      ? ['--indirect-selection=empty']
      : node.resourceType === 'test'
        ? []
        : ['--exclude', 'resource_type:test']),
    '--select',
    ...selectorsFor(project, [node], { hasWildcards: isRecent }),
  ];
  return session.runner.runAside({ command: ['compile'], args, signal }, async (outcome, targetPath) => {
    signal?.throwIfAborted();
    if (outcome.status === 'success') {
      return { kind: 'compiled', sql: await readCompiled(targetPath, node), name: node.name, dbtVersion };
    }
    const failure = failureOf(outcome);
    if (!mayConnect && NO_CONNECTION.test(failure)) return needsConnection;
    throw new Error(`dbt could not compile ${node.name}: ${failure}`);
  });
}

async function readCompiled(targetPath: string, node: Node): Promise<string> {
  const manifest = await readFile(path.join(targetPath, 'manifest.json'), 'utf8').catch(() => '{}');
  const { nodes } = JSON.parse(manifest) as { nodes?: Record<string, { compiled_code?: string }> };
  const sql = nodes?.[node.id]?.compiled_code;
  if (typeof sql !== 'string') throw new Error(`dbt gave no compiled SQL for ${node.name}. Is it enabled?`);
  return sql;
}

function failureOf({ errors, nodes, exitCode }: DbtOutcome): string {
  const messages = [
    ...errors,
    ...nodes.flatMap(({ status, message }) => (status === 'error' && message) || []),
  ];
  return [...new Set(messages)].join('\n') || `it ended with exit code ${exitCode}.`;
}
