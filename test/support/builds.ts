import { stripVTControlCharacters } from 'node:util';
import { buildsOf, type RunListener } from '../../server/runs/build/builds';
import { prepareBuild } from '../../server/runs/build/job';
import type { BuildAction, BuildResult } from '../../server/protocol/build';
import type { Fixture } from './workspace';

/** Runs a build as the editor's commands do, and gives what its terminal showed too. */
export async function build(
  fixture: Fixture,
  action: BuildAction,
  names: string[] = [],
  listener: RunListener = {},
): Promise<BuildResult & { output: string }> {
  const { session, root } = fixture;
  const { job } = prepareBuild(session, {
    root,
    action,
    nodeIds: names.map((name) => fixture.node(name).id),
  });
  const lines: string[] = [];
  const onLine = (line: string) => {
    lines.push(line);
    listener.onLine?.(line);
  };
  const result = await buildsOf(session).run(job, { ...listener, onLine });
  return { ...result, output: stripVTControlCharacters(lines.join('\n')) };
}

/** What Problems shows, as `file: the text underlined`, sorted. */
export function failurePlaces(fixture: Fixture): string[] {
  return buildsOf(fixture.session)
    .failures()
    .map(
      ({ span }) =>
        `${span.file.slice(fixture.root.length + 1).replaceAll('\\', '/')}: ${fixture.textOf(span)}`,
    )
    .sort();
}
