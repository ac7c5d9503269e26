import { groupBy } from '../../../base/values';
import { findBlocks } from '../../../jinja';
import { errorAt, type Project } from '../../../project';
import { packageFiles } from '../../../project/packages';
import type { Finding } from '../../types';

/** Docs blocks that are not closed, and two of one name in a package. */
export function docsFindings(project: Project): Finding[] {
  const { files } = project;
  const broken = project
    .packages()
    .filter(({ kind }) => kind !== 'builtin')
    .flatMap((owner) => packageFiles(files, owner, ['docs'], ['.md']))
    .flatMap(({ file }) =>
      findBlocks(files.read(file) ?? '', ['docs']).errors.map(({ start, end, message }) =>
        errorAt({ file, start, end }, 'jinja-syntax', message),
      ),
    );
  const twins = [...groupBy(project.docs(), ({ packageName, name }) => `${packageName} ${name}`).values()]
    .filter((blocks) => blocks.length > 1)
    .flatMap((blocks) =>
      blocks.map(({ name, span }) => ({
        ...errorAt(span, 'duplicate-name', `Another docs block is named '${name}' too.`),
        related: blocks.flatMap((other) =>
          other.span === span ? [] : { place: other.span, message: 'The other block.' },
        ),
      })),
    );
  return [...broken, ...twins];
}
