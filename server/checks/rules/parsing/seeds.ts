import { textAt } from '../../../base/values';
import { errorAt, type Node, type Project } from '../../../project';
import { isInEditablePackage } from '../../../project/ownership';
import type { Finding } from '../../types';

/** The first row with more values than the header has names, on which `dbt seed` fails. It pads a shorter one. */
export function raggedRowFindings(project: Project, seed: Node): Finding[] {
  const delimiter = textAt(seed.config, 'delimiter') ?? ',';
  if (delimiter.length !== 1 || !isInEditablePackage(project, seed)) return [];
  if (project.materialization('seed')?.owner.kind !== 'builtin') return [];
  const text = project.files.read(seed.file) ?? '';
  let [width, count, rowStart] = [0, 0, 0];
  let state: 'start' | 'plain' | 'quoted' | 'closed' = 'start';
  for (let index = 0; index <= text.length; index++) {
    const character = text[index];
    // As in Python's csv module, a quote opens a value only at its start, and two in a row stand for one.
    if (state === 'quoted' && character !== undefined) state = character === '"' ? 'closed' : 'quoted';
    else if (character === '"' && state !== 'plain') state = 'quoted';
    else if (character === delimiter) [state, count] = ['start', count + 1];
    else if (character !== '\n' && character !== '\r' && character !== undefined) state = 'plain';
    else {
      if (index === 0) return [];
      width ||= count + 1;
      if (count >= width) {
        const message = `This row has ${count + 1} values, but the header has ${width}. Quote a value that holds '${delimiter}'.`;
        return [errorAt({ file: seed.file, start: rowStart, end: index }, 'invalid-seed', message)];
      }
      [state, count, rowStart] = ['start', 0, index + 1];
    }
  }
  return [];
}
