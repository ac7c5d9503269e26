import * as l10n from '@vscode/l10n';
import { type Node, type Project, type Span, warningAt } from '../../project';
import { firstUnnamedItem } from '../../sql';
import { isInstalledFile } from '../../project/ownership';
import type { Finding } from '../types';
import type { Analysis } from '../../analysis';
import { locateOrigin } from '../../analysis/plans/places';
import { type HookStep, isOfHook, type Run } from '../plannedRuns';

/** `create table … as select 1`, which Treasure Data takes and stock Trino does not. */
export function unnamedColumnFindings({ project }: Analysis, _node: Node, runs: readonly Run[]): Finding[] {
  const { requiresColumnNames, dialect } = project.configuration.adapter;
  if (!requiresColumnNames) return [];
  const creating = runs.flatMap(({ steps }) => steps.filter(isOfHook));
  const findings = creating.flatMap((step) => {
    const { query, declaredColumns } = step.effect;
    const item = query === undefined || declaredColumns ? undefined : firstUnnamedItem(query, dialect);
    return query && item ? [findingFor(project, step, query.slice(item.start, item.end))] : [];
  });
  return [...new Map(findings.map((finding) => [JSON.stringify(finding.place), finding])).values()];
}

function findingFor(project: Project, step: HookStep, item: string): Finding {
  const message = `${project.configuration.adapter.title} will refuse this hook: each column of a new ${step.effect.objectType} needs a name, and "${item}" has none.`;
  const hook = locateOrigin(project, step.origin);
  const macro = step.macro && !isInstalledFile(project, step.macro.file) ? step.macro.nameSpan : undefined;
  const written = (macro && findItem(project, macro, item)) ?? findItem(project, hook, item);
  if (!written) return warningAt(macro ?? hook, 'unnamed-column', message);
  const edit = { ...written, start: written.end, text: ' as placeholder' };
  const fixes = [{ title: l10n.t('Name the column'), edits: [edit], isPreferred: true }];
  return { ...warningAt(written, 'unnamed-column', message), fixes };
}

/** Where the item stands as it is sent, first in its list, at or after a place. */
function findItem({ files }: Project, { file, start }: Span, item: string): Span | undefined {
  const escaped = item.replace(/[^\w\s]/g, '\\$&');
  const pattern = new RegExp(String.raw`(?<=\bas[\s(]+select\s+)${escaped}(?![\w.]|\s+as\b)`, 'gi');
  pattern.lastIndex = start;
  const match = pattern.exec(files.read(file) ?? '');
  return match ? { file, start: match.index, end: match.index + item.length } : undefined;
}
