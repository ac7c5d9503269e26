import { groupBy, type Place, type Project, type Span, type Pacer } from '../project';
import type { Finding } from './types';

/** Says each fault once, though many nodes meet it and both a render and a reading of the text find it. */
export async function mergeFindings(
  project: Project,
  findings: readonly Finding[],
  pacer: Pacer,
): Promise<Finding[]> {
  const distinct = new Map<string, Finding>();
  await pacer.each(findings, (finding) => {
    const span = project.locate(finding.place);
    const identity = [span.file, span.start, span.end, finding.code, finding.message].join('\n');
    if (distinct.get(identity)?.severity !== 'error') distinct.set(identity, finding);
  });
  const files = groupBy(distinct.values(), ({ place }) => place.file).values();
  return pacer.flatMap(files, (inFile) => {
    const unmatched = inFile.filter(({ code }) => code === 'unmatched-properties');
    return inFile
      .filter((finding) => !unmatched.some((entry) => isEchoOf(finding, entry)))
      .map((finding) => ({ ...finding, place: spanOf(project, finding.place) }));
  });
}

/** Each test of an entry that matches nothing has a ref to nothing. */
function isEchoOf({ code, severity, place }: Finding, entry: Finding): boolean {
  if (code !== 'unknown-ref' || severity === 'error' || !('path' in place && 'path' in entry.place))
    return false;
  return entry.place.path.every((step, index) => place.path[index] === step);
}

function spanOf(project: Project, place: Place): Span {
  const { file, start, end } = project.locate(place);
  return { file, start, end };
}
