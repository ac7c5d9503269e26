import * as l10n from '@vscode/l10n';
import { dottedName, type Node, type Span } from '../../project';
import { columnsNamed, quotedIfNeeded } from '../../sql';
import type { Analysis } from '../../analysis';
import { nearestNames } from '../../base/spelling';
import type { NodeLineage } from '../../analysis/columns/resolve';
import { type ColumnGraph, isQueryNode } from '../../analysis/columns/graph';
import { spanOf, startOfCode } from '../../analysis/columns/positions';
import { unquoted } from '../../analysis/columns/tables';
import type { Finding } from '../types';

/**
 * `unknown-column` and `missing-documented-column`, for these nodes or else for all of the project's
 * own. It uses what the catalog has told so far, and asks the warehouse nothing.
 */
export async function columnProblems(
  analysis: Analysis,
  nodes?: readonly Node[],
  signal?: AbortSignal,
): Promise<Finding[]> {
  const { project } = analysis;
  const graph = analysis.columns.graph(signal);
  const problems: Finding[] = [];
  for (const node of nodes ?? project.nodes().filter(({ packageName }) => packageName === project.name())) {
    if (!hasColumns(node)) continue;
    const lineage = await graph.lineage(node);
    problems.push(...unknownColumns(graph, lineage), ...missingDocumented(graph, lineage));
  }
  return problems;
}

export function hasColumns(node: Node): boolean {
  return isQueryNode(node) || node.resourceType === 'seed' || node.resourceType === 'source';
}

function unknownColumns(graph: ColumnGraph, lineage: NodeLineage): Finding[] {
  const { project, dialect } = graph;
  const { compiled, node } = lineage;
  const findings = (lineage.query?.missing ?? []).map(({ name, range, source, candidates = [] }): Finding => {
    const message = source?.name
      ? `${source.name} has no column "${name}".`
      : `No table here has a column "${name}".`;
    const place = (compiled && spanOf(project, compiled, range)) ?? startOfCode(node);
    // A name that a macro writes cannot be fixed at the macro's call.
    const isWritten = textAt(graph, place) === compiled?.sql?.slice(range.start, range.end);
    const finding: Finding = { code: 'unknown-column', severity: 'error', message, place };
    return withSuggestion(finding, name, candidates, isWritten ? place : undefined, (each) =>
      quotedIfNeeded(each, dialect),
    );
  });
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

function missingDocumented(
  graph: ColumnGraph,
  { node, columns, incomplete, documented }: NodeLineage,
): Finding[] {
  if (incomplete !== undefined) return [];
  const isGiven = (name: string): boolean => columnsNamed(columns, unquoted(name)).length > 0;
  const undocumented = columns.filter(({ name }) => !documented.has(name.toLowerCase()));
  return [...documented.values()]
    .filter(({ name }) => !isGiven(name) && !isGiven(name.split('.')[0] ?? ''))
    .map(({ name, place }) => {
      const message = `${dottedName(node)} has no column "${name}".`;
      const finding: Finding = { code: 'missing-documented-column', severity: 'warning', message, place };
      const span = graph.project.locate(place);
      const spell = (each: string): string | undefined =>
        /^[\p{L}_][\p{L}\p{N}_]*$/u.test(each) ? each : undefined;
      return withSuggestion(
        finding,
        name,
        undocumented,
        textAt(graph, span) === name ? span : undefined,
        spell,
      );
    });
}

/** Names the nearest candidate, and offers to write the near ones at `span`. */
function withSuggestion(
  finding: Finding,
  name: string,
  candidates: readonly { name: string }[],
  span: Span | undefined,
  spell: (name: string) => string | undefined,
): Finding {
  const nearest = nearestNames(
    name,
    candidates.map((candidate) => candidate.name),
  );
  if (nearest.length === 0) return finding;
  const fixes = nearest.flatMap((each, index) => {
    const text = spell(each);
    if (!span || !text) return [];
    return { title: l10n.t("Change to '{0}'", each), edits: [{ ...span, text }], isPreferred: index === 0 };
  });
  return { ...finding, message: `${finding.message} Did you mean "${nearest[0]}"?`, fixes };
}

function textAt({ project }: ColumnGraph, { file, start, end }: Span): string | undefined {
  return project.files.read(file)?.slice(start, end);
}
