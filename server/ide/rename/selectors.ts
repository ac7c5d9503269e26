import { basename, join } from 'node:path';
import type { Project } from '../../project';
import type { Replacement } from '../../checks';
import { eachScalar, parseYamlFile, scalarAt } from '../../base/yaml';
import { pathFromRoot } from './edits';
import type { Move } from './types';

/** Gives a criterion's new value, or undefined to leave it. `method` is empty when none is written. */
export type Rewrite = (method: string, value: string) => string | undefined;

/** Rewrites the criteria in selectors.yml, in their short form and their long one. */
export function selectorEdits(project: Project, rewrite: Rewrite): Replacement[] {
  const file = project.files.real(join(project.root, 'selectors.yml'));
  const text = project.files.read(file) ?? '';
  const { root: yaml, fault } = parseYamlFile(text.trimEnd());
  if (fault) return [];
  const edits: Replacement[] = [];
  eachScalar(yaml, (scalar, path, isKey) => {
    const key = path.at(-1);
    if (isKey || path[2] !== 'definition' || key === 'method') return;
    const isShortForm = path.length === 3 || typeof key === 'number';
    const given = key === 'value' ? scalarAt(yaml, ...path.slice(0, -1), 'method')?.value : String(key);
    for (const match of text.slice(scalar.start, scalar.end).matchAll(CRITERION)) {
      const [, before = '', method = isShortForm ? '' : (given ?? ''), value = ''] = match;
      const replacement = rewrite(method, value);
      const start = scalar.start + match.index + before.length;
      if (replacement !== undefined)
        edits.push({ file, start, end: start + value.length, text: replacement });
    }
  });
  return edits;
}

/** Rewrites a `path:` or `file:` criterion that names a file that moves. */
export function movedFile(project: Project, moves: readonly Move[]): Rewrite {
  const spellings = [(file: string) => pathFromRoot(project, file), (file: string) => basename(file)];
  const moved = new Map(moves.flatMap(({ from, to }) => spellings.map((spell) => [spell(from), spell(to)])));
  return (method, value) => (['', 'path', 'file'].includes(method) ? moved.get(value) : undefined);
}

const CRITERION = /((?:@|\d*\+)?(?:([\w.]+):)?)([^\s,+]+)(?:\+\d*)?/g;
