import { type Span, warningAt } from '../../project';
import { deprecationsInFile, deprecationsOfNode } from '../deprecations';
import type { Deprecation } from '../deprecations/types';
import type { Check, Finding } from '../types';
import { moveFix } from '../yamlMoves';

/** What the installed dbt still accepts, and warns that it will stop accepting. */
export const deprecationCheck: Check = {
  codes: ['deprecated'],
  ofFile: ({ project }, file) => deprecationsInFile(project, file).map(toFinding),
  ofNode: ({ project }, node) => deprecationsOfNode(project, node).map(toFinding),
  fixes({ project }, { place, message }) {
    const { file, start }: Span = project.locate(place);
    // A test under an anchor is found once for each alias, and all of them change together.
    const fixes = deprecationsInFile(project, file).flatMap((each) =>
      each.span.start === start && toFinding(each).message === message ? (each.fix ?? []) : [],
    );
    const [first] = fixes;
    const made = first
      ? moveFix(
          project,
          file,
          first.title,
          fixes.flatMap(({ moves }) => moves),
        )
      : [];
    return made.map((fix) => ({ ...fix, isPreferred: first?.keepsManifest }));
  },
};

function toFinding({ event, message, span }: Deprecation): Finding {
  return warningAt(span, 'deprecated', `${message} (${event})`);
}
