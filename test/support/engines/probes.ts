import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProjectSession } from '../../../server/workspace/session';

/** A model for each column of a query, which writes out the value that `run_query` gives. `sql` is Jinja. */
export function probeModels(sql: string, types: readonly string[]): Record<string, string> {
  const models = types.map((_, index) => [
    `models/probe${index}.sql`,
    `{{ config(materialized='ephemeral') }}{% if execute %}{% set value = run_query(${sql})[0][${index}] %}
    {{ value if value.tzinfo is defined else [value] }}{% endif %}`,
  ]);
  return Object.fromEntries(models);
}

/** After dbt has compiled the probes: those whose SQL differs from ours, and the types that we say we cannot know. */
export async function compareProbes({ root, project, analysis }: ProjectSession, types: readonly string[]) {
  const different = [];
  const unknowable = [];
  for (const [index, type] of types.entries()) {
    const { sql, problem } = await analysis.compiler.compileAsking(project.nodesNamed(`probe${index}`)[0]!);
    const dbt = readFileSync(join(root, `target/compiled/sea/models/probe${index}.sql`), 'utf8');
    if (problem?.code === 'unsupported') unknowable.push(type);
    else if (sql !== dbt) different.push({ type, dbt, ours: sql ?? problem?.message });
  }
  return { different, unknowable };
}
