import { ADAPTERS } from '../../adapters';
import type { SentStatement } from '../../dbt';

/** What to change, for failures whose message does not say. `statements` are those of the failed node. */
export function hintFor(message: string, statements: readonly SentStatement[]): string | undefined {
  if (/more than one package with the name "dbt"/.test(message)) {
    return 'This dbt keeps the name "dbt" for its own macros. Change "name:" in dbt_project.yml, and the keys under "models:" and "seeds:" that repeat it.';
  }
  const hints = ADAPTERS.flatMap(({ failureHints = [] }) => failureHints);
  const [, hint] = hints.find(([pattern]) => pattern.test(message)) ?? [];
  if (hint) return hint;
  if (renamesDroppedTable(statements)) {
    return `A hook dropped this model's table, and dbt then tried to rename it: the table is now gone. Set on_table_exists: drop in the model's config, and build it again.`;
  }
  const variable = /Env var required but not provided: '(\w+)'/.exec(message)?.[1];
  if (variable) return `Set the environment variable ${variable}, or add it to .env.`;
  const adapter = /Could not find adapter type (\w+)/.exec(message)?.[1];
  if (adapter) return `Install the adapter in dbt's environment: pip install dbt-${adapter}`;
  if (/Run "dbt deps"/.test(message)) return 'Run the command "Headwater: Install Packages (dbt deps)".';
  return undefined;
}

function renamesDroppedTable(statements: readonly SentStatement[]): boolean {
  const tableIn = (statement: SentStatement | undefined, pattern: RegExp): string | undefined =>
    pattern
      .exec(statement?.sql ?? '')?.[1]
      ?.replaceAll('"', '')
      .toLowerCase();
  const failed = statements.findLast(({ status }) => status === 'error');
  const renamed = tableIn(failed, /\balter\s+table\s+(\S+)\s+rename\s+to\s+\S+__dbt_backup/i);
  return statements.some((statement) => {
    const dropped = tableIn(statement, /\b(?:drop\s+table\s+(?:if\s+exists\s+)?)([^\s;]+)/i);
    // A hook may leave out the catalog.
    return renamed !== undefined && dropped !== undefined && `.${renamed}`.endsWith(`.${dropped}`);
  });
}
