import { placeOf, problemFrom, Project } from '../project';
import type { Files, Indexes, Place, ProjectOptions, Renderer } from '../project';
import { dialectOf } from './context/adapter/dialect';
import { relationOf } from './context/adapter/nodeRelation';
import { Context } from './context/context';
import { nameGenerator } from './generateName';
import { renderNode } from './render';

export function openProject(root: string, files: Files, options: ProjectOptions): Project {
  return new Project(files.real(root), files, options, parseRenderer);
}

/** Renders for the index, as dbt does while it parses. */
function parseRenderer(indexes: Indexes): Renderer {
  return {
    capture(node, captured, snippets) {
      const context = new Context(indexes, { node, captured });
      const attempt = (place: Place, render: () => unknown): void => {
        try {
          render();
        } catch (error) {
          captured.problems.push(problemFrom(error, place));
        }
      };
      if (!snippets) attempt(placeOf(node), () => renderNode(context, node, false));
      for (const { code, place } of snippets ?? []) {
        context.snippetPlace = place;
        attempt(place, () => context.render(code));
      }
    },

    generateName: nameGenerator(indexes),
    relationName: (node) => relationOf(dialectOf(indexes.configuration), node).str(),
  };
}
