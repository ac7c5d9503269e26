import type { IndexedMacro, Project } from '.';

/** The macros of the project and its packages that these templates name, directly or through one another. */
export function macrosReachedFrom(project: Project, templates: readonly string[]): IndexedMacro[] {
  const own = project.macros().filter(({ owner }) => owner.kind !== 'builtin');
  const found = new Set<IndexedMacro>();
  const sources = new Set(templates);
  for (const source of sources) {
    const words = new Set(source.match(/\w+/g));
    for (const macro of own.filter((each) => words.has(each.name) || words.has(dispatchName(each)))) {
      found.add(macro);
      sources.add(sourceOf(macro));
    }
  }
  return [...found];
}

/** The name without an adapter's prefix, as in `concat` for `trino__concat`. */
export function dispatchName({ name }: IndexedMacro): string {
  return name.replace(/^[a-z\d]+__/, '');
}

export function sourceOf({ template, span }: IndexedMacro): string {
  return template.source.slice(span.start, span.end);
}
