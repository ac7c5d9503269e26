import { join } from 'node:path';
import type { ResolvedNode } from '../../server/analysis/columns/resolve';
import { analyse, findColumn, ROWS } from '../../server/sql';
import { pythonPath, runOrThrow, temporaryFolder } from '../support';

export interface Opinion {
  /** Each use of a column's name, in code points. */
  names: [number, number][];
  edges?: Record<string, [string, string][]>;
  error?: string;
}

/**
 * sqlglot follows no bare name into a table of unknown columns. With `standsInForCatalog`, it is told
 * that such a table has the names which we found the model to read from it.
 */
export async function askSqlglot(
  models: readonly ResolvedNode[],
  standsInForCatalog: boolean,
): Promise<Opinion[]> {
  const questions = models.map((model) => question(model, standsInForCatalog));
  const folder = temporaryFolder({ 'models.json': JSON.stringify(questions) });
  const script = join(import.meta.dirname, 'sqlglot_edges.py');
  const { stdout } = await runOrThrow(pythonPath(), [script, join(folder, 'models.json')]);
  return JSON.parse(stdout) as Opinion[];
}

/** The copy and derived edges into each column that sqlglot names. It has no filter edges. */
export function compareEdges(
  model: ResolvedNode,
  opinion: Opinion,
): { agreed: number; disagreements: string[] } {
  let agreed = 0;
  const disagreements: string[] = [];
  const output = model.analysis!.output;
  const names = new Set([
    ...Object.keys(opinion.edges ?? {}),
    ...output.columns.map(({ name }) => name.toLowerCase()),
  ]);
  for (const name of names) {
    const value = findColumn(output, name)?.column.value;
    const inputs = value?.inputs.filter(({ kind, column }) => kind !== 'filter' && column !== ROWS) ?? [];
    const ours = new Set(inputs.map(({ table, column }) => `${table}.${column.toLowerCase()}`));
    // A `*` for a leaf is sqlglot's way to say that it does not know.
    const leaves = (opinion.edges?.[name] ?? []).filter(([, column]) => column !== '*');
    const theirs = new Set(leaves.map((leaf) => leaf.join('.')));
    for (const edge of new Set([...ours, ...theirs])) {
      if (ours.has(edge) && theirs.has(edge)) agreed++;
      else
        disagreements.push(
          `${model.node.name}.${name} <- ${edge}: only ${ours.has(edge) ? 'ours' : "sqlglot's"}`,
        );
    }
  }
  return { agreed, disagreements };
}

function question(
  { compiled, parsed, query, analysis, dialect: own }: ResolvedNode,
  standsInForCatalog: boolean,
): unknown {
  const namesReadFrom = (id?: string): string[] | null => {
    const uses = analysis!.references.filter(({ column }) => column.table === id);
    return standsInForCatalog && uses.length > 0 ? uses.map(({ column }) => column.name) : null;
  };
  const tables: Record<string, unknown> = {};
  analyse(parsed!, own, (parts) => {
    const table = query!.lookup(parts);
    const columns = table?.complete ? table.columns.map(({ name }) => name) : namesReadFrom(table?.id);
    if (table) tables[parts.join('.').toLowerCase()] = { id: table.id, columns };
    return table;
  });
  // Dune's dialect is Trino's with `0x` literals.
  const dialect = { trino: 'dune', postgresql: 'postgres', generic: '' }[own.grammar];
  const { grammar, lateralAliases } = own;
  return { sql: compiled!.sql, dialect: dialect ?? grammar, lateralAliases, tables };
}
