import type { CacheFolder } from '../base/cache/folder';
import { placeOf, problemFrom, Project } from '../project';
import type { Captured, Files, Indexes, Node, Place, ProjectOptions, Renderer, Snippet } from '../project';
import { relationOf } from './context/adapter/nodeRelation';
import { Context } from './context/context';
import { nameGenerator, namingProblems } from './generateName';
import { renderNode } from './render';
import { IN_PLACE, type Scheduler } from './scheduler';

export function openProject(
  root: string,
  files: Files,
  options: ProjectOptions,
  scheduler = IN_PLACE,
  cacheFolder?: CacheFolder,
): Project {
  return new Project(
    files.real(root),
    files,
    options,
    (indexes) => parseRenderer(indexes, scheduler),
    cacheFolder,
  );
}

/** Renders for the index, as dbt does while it parses. */
function parseRenderer(indexes: Indexes, scheduler: Scheduler): Renderer {
  return {
    capture(node, captured, snippets) {
      const part = JSON.stringify(snippets?.map(({ code }) => code) ?? 'code');
      // A render that is abandoned must leave nothing behind.
      const render = (): Captured => capture(indexes, node, copyOf(captured), snippets);
      try {
        Object.assign(captured, scheduler.run({ node, part }, render));
      } catch (error) {
        const problem = problemFrom(error, placeOf(node));
        namingProblems.set(node, problem);
        captured.problems.push(problem);
      }
    },

    generateName: nameGenerator(indexes, scheduler),
    unfinished: (signal) => (scheduler.isParsing() ? scheduler.nextResult(signal) : undefined),
    relationName: (node) => relationOf(indexes.configuration.adapter, node).str(),
  };
}

function capture(indexes: Indexes, node: Node, captured: Captured, snippets?: readonly Snippet[]): Captured {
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
  return captured;
}

function copyOf(captured: Captured): Captured {
  return {
    refs: [...captured.refs],
    sources: [...captured.sources],
    functions: [...captured.functions],
    metrics: [...captured.metrics],
    configCalls: [...captured.configCalls],
    macroIds: new Set(captured.macroIds),
    problems: [...captured.problems],
  };
}
