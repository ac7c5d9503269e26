import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Renaming } from '../../server/ide/rename';
import { applyEdits } from '../../server/ide/rename/edits';
import { groupBy } from '../../server/project';
import type { Fixture } from './workspace';

/** Does on the disk what an editor would. */
export function applyRenaming(
  { workspace }: { workspace: Pick<Fixture['workspace'], 'changedOnDisk'> },
  { edits, moves }: Renaming,
): void {
  const byFile = groupBy(edits, ({ file }) => file);
  for (const [file, inFile] of byFile) writeFileSync(file, applyEdits(readFileSync(file, 'utf8'), inFile));
  for (const { from, to } of moves) renameSync(from, to);
  workspace.changedOnDisk([...byFile.keys(), ...moves.flatMap(({ from, to }) => [from, to])]);
}
