import { basename, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { extensionOf } from '../../base/files';
import { Memo, memoize, MemoMap, RecentMemoMap } from '../../base/memo';
import {
  type IndexedMacro,
  isInside,
  type Node,
  type Package,
  type Project,
  PROJECT_FILE,
  type Span,
} from '../../project';
import { resolvedCalls } from '../../project/calls';
import { FOLDER_KINDS, packageFiles, type PackageFile } from '../../project/packages';
import { touches } from './calls';
import { parseDocument } from './document';
import { maySeeTarget, resolve } from './resolve';
import { templateMentions } from './templateMentions';
import type { Document, DocumentKind, Mention, Occurrence, Target } from './types';
import { Wrappers } from './wrappers';
import { yamlMentions } from './yamlMentions';

export { fragmentAt } from './document';
export { isBuiltinName, macroTarget, nodeTarget } from './resolve';
export type * from './types';

export const symbolsOf = memoize((project: Project) => new SymbolIndex(project));

/** Where each model, source, macro, var and docs block is named. A file is parsed when it is first needed. */
class SymbolIndex {
  readonly wrappers: Wrappers;
  private readonly origins = new Memo(() => listFiles(this.project));
  readonly origin = new MemoMap(
    (file) => this.origins.get().get(file) ?? guessOrigin(this.project, file),
    (a, b) => a?.kind === b?.kind && a?.packageName === b?.packageName,
  );
  private readonly parsed = new RecentMemoMap((file) => {
    const origin = this.origin.get(file);
    if (!origin) return undefined;
    const text = this.project.files.read(file) ?? '';
    const document = parseDocument(file, text, origin.kind, origin.packageName);
    const mentions = [...document.fragments.flatMap(templateMentions), ...yamlMentions(document)];
    return { document, mentions };
  }, MAX_PARSED_FILES);
  /** The index of uses. It is kept for every file, so it holds no syntax tree. */
  private readonly summaries = new MemoMap((file) => {
    const mentions = this.mentionsIn(file)
      .filter(maySeeTarget)
      .map(({ fragment: _fragment, call: _call, ...rest }): Mention => rest);
    // The names are joined, because one string is far quicker to search than a list.
    return { names: [...new Set(mentions.map(({ name }) => name))].join('\n'), mentions };
  });

  constructor(private readonly project: Project) {
    this.wrappers = new Wrappers(project);
  }

  /** The SQL, Python, YAML and Markdown files that dbt reads, in packages of these kinds. */
  files(kinds: readonly Package['kind'][] = ['root', 'installed', 'builtin']): string[] {
    return [...this.origins.get()].flatMap(([file, { owner }]) => (kinds.includes(owner) ? [file] : []));
  }

  /** Undefined for a file that is none of dbt's. */
  document(file: string): Document | undefined {
    return this.parsed.get(file)?.document;
  }

  /** The kind of a file, found without parsing it. */
  kindOf(file: string): DocumentKind | undefined {
    return this.origin.get(file)?.kind;
  }

  /** In the order of the text. */
  occurrencesIn(file: string): readonly Occurrence[] {
    // Index the file while its tree is in memory, so that checking the project prepares Find References.
    this.summaries.get(file);
    return this.resolveWhere(file, () => true);
  }

  /** The innermost occurrence at an offset: in `ref(prefix())`, the macro and not the model. */
  occurrenceAt(file: string, offset: number): Occurrence | undefined {
    return this.resolveWhere(file, ({ span }) => touches(span, offset)).at(-1);
  }

  /**
   * In every package, definitions included. For a macro, these include each `adapter.dispatch` that could
   * choose it. Only the files that hold the name are parsed.
   */
  occurrencesOf(target: Target): Occurrence[] {
    return this.search(target, (file) => this.mentionsIn(file));
  }

  /** Like `occurrencesOf`, but read from the index, so it is far quicker and gives no syntax trees. */
  referencesTo(target: Target): Pick<Occurrence, 'span' | 'role'>[] {
    return this.search(target, (file) => this.summaries.get(file).mentions);
  }

  /** Where a properties file defines `source.table`. Undefined if Jinja or a YAML alias gives the name. */
  tableSpan(file: string, qualifiedName: string): Span | undefined {
    const isEntry = ({ kind, role, name, qualifier }: Mention): boolean =>
      kind === 'table' &&
      role !== 'use' &&
      qualifiedName.endsWith(name) &&
      qualifiedName === `${qualifier}.${name}`;
    return this.summaries.get(file).mentions.find(isEntry)?.span;
  }

  /** The calls that reach a model or a table by a name built at run time, or through a macro. Renders every code file. */
  indirectUsesOf(node: Node): Span[] {
    const { project } = this;
    const spans: Span[] = [];
    for (const part of project.indexes.graph.codeParts()) {
      for (const child of part.get().enabled) {
        const isNamed =
          child.refs.some(({ name }) => name === node.name) ||
          child.sources.some(({ table }) => table === node.name);
        if (!isNamed || child.codeOffset === undefined) continue;
        for (const { place, parent } of resolvedCalls(project, child))
          if (parent === node && !('path' in place) && !this.namesWithin(place, node)) spans.push(place);
      }
    }
    return spans.filter((span, index) => !isDeepStrictEqual(span, spans[index - 1]));
  }

  /** A file's mentions in text order. Wrapper arguments are added here, because they depend on other files. */
  private mentionsIn(file: string): Mention[] {
    const parsed = this.parsed.get(file);
    if (!parsed) return [];
    const { document, mentions } = parsed;
    const wrapped = mentions.flatMap((mention) => this.wrappers.mentionsIn(mention, document.packageName));
    return [...mentions, ...wrapped].sort((a, b) => a.span.start - b.span.start);
  }

  private search(target: Target, mentionsIn: (file: string) => readonly Mention[]): Occurrence[] {
    const names = target.kind === 'macro' ? spellingsOf(target.macro) : [target.name];
    const found: Occurrence[] = [];
    for (const [file, { packageName }] of this.origins.get()) {
      if (!this.mayName(file, names)) continue;
      for (const mention of mentionsIn(file)) {
        const occurrence =
          names.includes(mention.name) && resolve(this.project, { file, packageName }, mention);
        if (occurrence && (occurrence.target?.key === target.key || this.mayDispatchTo(occurrence, target)))
          found.push(occurrence);
      }
    }
    return found;
  }

  /** Searches the text of a file that is not indexed yet, which is far quicker than parsing it. */
  private mayName(file: string, names: readonly string[]): boolean {
    const written = this.summaries.has(file) ? this.summaries.get(file).names : this.project.files.read(file);
    return names.some((name) => written?.includes(name));
  }

  private namesWithin({ file, start, end }: Span, node: Node): boolean {
    return this.mentionsIn(file).some(({ name, kind, isDynamic, call, fragment }) => {
      if (name !== node.name || isDynamic || (kind !== 'model' && kind !== 'table') || !call) return false;
      const written = fragment?.toFile(call);
      return written !== undefined && written.start <= end && start <= written.end;
    });
  }

  private mayDispatchTo({ kind, name, qualifier, span, isDynamic }: Occurrence, target: Target): boolean {
    if (kind !== 'dispatch' || target.kind !== 'macro' || isDynamic || name === target.name) return false;
    const from = this.origin.get(span.file)?.packageName;
    const candidates = this.project.dispatchCandidates(name, qualifier, from);
    // An implementation for another adapter is no candidate here, but is one on another target.
    return (
      candidates.includes(target.macro) || qualifier === undefined || qualifier === target.macro.packageName
    );
  }

  private resolveWhere(file: string, isWanted: (mention: Mention) => boolean): Occurrence[] {
    const document = this.document(file);
    if (!document) return [];
    return this.mentionsIn(file).flatMap(
      (mention) => (isWanted(mention) && resolve(this.project, document, mention)) || [],
    );
  }
}

/** A macro's full name, and its short name if it is a test, a materialization or a dispatch implementation. */
export function spellingsOf({ kind, name, nameSpan }: IndexedMacro): string[] {
  if (kind === 'materialization')
    return [name.slice(kind.length + 1).slice(0, nameSpan.end - nameSpan.start)];
  const short = /^test_(.+)/.exec(name)?.[1] ?? /^[a-z0-9]\w*?__(.+)/.exec(name)?.[1];
  return short ? [name, short] : [name];
}

interface Origin {
  kind: DocumentKind;
  packageName: string;
  owner: Package['kind'];
}

/** Limits the syntax trees in memory, since those of a whole project would be larger than its index. */
const MAX_PARSED_FILES = 100;

function listFiles(project: Project): Map<string, Origin> {
  const origins = new Map<string, Origin>();
  for (const owner of project.packages()) {
    const isBuiltin = owner.kind === 'builtin';
    const add = (file: string, kind: DocumentKind | undefined): void => {
      const packageName = isBuiltin ? project.name() : owner.name;
      if (kind && !origins.has(file)) origins.set(file, { kind, packageName, owner: owner.kind });
    };
    if (!isBuiltin) add(owner.file, 'project');
    const { varsFile } = project.configuration;
    if (owner.kind === 'root' && varsFile?.vars.size) add(varsFile.file, 'project');
    const extensions = isBuiltin ? ['.sql'] : ['.sql', '.py', '.js', '.yml', '.yaml'];
    const found = packageFiles(project.files, owner, FOLDER_KINDS, extensions);
    const docs = isBuiltin ? [] : packageFiles(project.files, owner, ['docs'], ['.md']);
    for (const each of [...found, ...docs]) add(each.file, kindOf(each));
  }
  return origins;
}

function kindOf({ kind, path }: PackageFile): DocumentKind | undefined {
  const extension = extensionOf(path);
  const [folder] = path.split(sep);
  if (extension === '.md') return 'docs';
  if (extension === '.py') return kind === 'model' ? 'python' : undefined;
  if (extension === '.js') return kind === 'function' ? 'code' : undefined;
  if (extension !== '.sql') return 'properties';
  if (kind === 'macro' || (kind === 'test' && folder === 'generic')) return 'macros';
  return kind === 'snapshot' ? 'snapshots' : kind === 'seed' ? undefined : 'code';
}

/** SQL that dbt does not read, such as a scratch file, is still edited with the project's names. */
function guessOrigin(project: Project, file: string): Origin | undefined {
  const around = project
    .packages()
    .findLast(({ root, kind }) => kind === 'installed' && isInside(file, root));
  const origin = { packageName: around?.name ?? project.name(), owner: around?.kind ?? 'root' };
  if (basename(file) === PROJECT_FILE) return { ...origin, kind: 'project' };
  return extensionOf(file) === '.sql' ? { ...origin, kind: 'code' } : undefined;
}
