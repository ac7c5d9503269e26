import {
  placeOf,
  startOf,
  unique,
  type IndexedMacro,
  type Node,
  type Project,
  type Span,
} from '../../project';
import { configReads } from '../adapter/configKeys';
import { hasFile, implementationOf, implementationsOf, isActive } from '../adapter/dispatch';
import type { PythonMember } from '../adapter/pythonOutline';
import { pythonOf } from '../adapter/source';
import { entryOf, type Entity } from '../semantics/entity';
import { contextMember } from '../semantics/names';
import { nodeAround, type Cursor } from '../semantics/site';
import { subjectAt, type Subject } from '../semantics/subject';
import { symbolsOf, type Target } from '../../analysis/symbols';
import { nameRange } from '../../analysis/symbols/calls';

export interface Definition {
  /** The name under the cursor. */
  origin: Span;
  target: Span;
}

/** For a macro, the code that runs on this target. */
export function definitionsAt(project: Project, cursor: Cursor): Definition[] {
  const subject = subjectAt(project, cursor);
  return subject ? definitionsOf(project, subject).map((target) => ({ origin: subject.span, target })) : [];
}

/** The YAML entry of the model that is named, or else of the one being edited. For a macro, the one that is named. */
export function declarationsAt(project: Project, cursor: Cursor): Span[] {
  const subject = subjectAt(project, cursor);
  if (subject?.kind === 'nodes') return subject.nodes.map((node) => entryOrCode(project, node));
  if (subject?.kind === 'symbol') {
    const { target, occurrence } = subject;
    if (target.kind === 'model') return [entryOrCode(project, target.node)];
    return occurrence.role === 'use' ? placesOf(project, target) : definitionsOf(project, subject);
  }
  const document = symbolsOf(project).document(cursor.file);
  const place = document && nodeAround(project, document, cursor.offset)?.properties?.place;
  return place ? [project.locate(place)] : [];
}

/** Lists the active implementation first, then those that it overrides and those of other adapters. */
export function implementationsAt(project: Project, cursor: Cursor): Span[] {
  const subject = subjectAt(project, cursor);
  if (subject?.kind === 'setting') return configReads(project, subject.key).map(({ span }) => span);
  if (subject?.kind === 'symbol' && subject.target.kind === 'macro')
    return namesOf(
      implementationsOf(project, subject.target.macro, subject.document.packageName, subject.occurrence),
    );
  if (subject?.kind === 'symbol' && subject.target.kind === 'model') {
    const versions = project.indexes.nodes.named(subject.target.name);
    return versions.map((node) => project.locate(placeOf(node)));
  }
  const python = subject?.kind === 'entity' ? subject.entity.python : undefined;
  if (!python) return [];
  const overridden = pythonOf(project).definitions(python.of, python.member.name);
  return [
    ...unique([python.member, ...overridden]).map(({ span }) => span),
    ...namesOf(macrosRunBy(project, python.member)),
  ];
}

/** The macros that do the work of a method of the adapter, on this target. */
export function macrosRunBy(project: Project, member: PythonMember): IndexedMacro[] {
  return pythonOf(project)
    .macrosRunBy(member)
    .flatMap((name) => project.findMacro(name, project.name()) ?? [])
    .map((macro) => implementationOf(project, macro, project.name()));
}

/** Where the macros that run on this target read a config key. */
export function readersOf(project: Project, key: string): { macro: IndexedMacro; span: Span }[] {
  return configReads(project, key).filter(({ macro }) => hasFile(macro) && isActive(project, macro));
}

export function placesOf(project: Project, target: Target): Span[] {
  switch (target.kind) {
    case 'model':
    case 'table':
      return [project.locate(placeOf(target.node))];
    case 'source':
      return target.entries.map(({ place }) => project.locate(place));
    case 'macro':
      return namesOf([target.macro]);
    case 'doc':
      return [target.block.span];
    case 'var':
      return target.place ? [project.locate(target.place)] : [];
  }
}

function definitionsOf(project: Project, subject: Subject): Span[] {
  switch (subject.kind) {
    case 'nodes':
      return subject.nodes.map((node) => project.locate(placeOf(node)));
    case 'setting':
      return readersOf(project, subject.key).map(({ span }) => span);
    case 'parameter':
      return parameterNamed(subject.of, subject.name);
    case 'entity':
      return definitionsOfEntity(project, subject);
    case 'symbol': {
      const { target, occurrence, document } = subject;
      if (target.kind === 'model' && occurrence.role === 'definition')
        return [entryOrCode(project, target.node)];
      if (target.kind === 'source') return sourceEntries(project, subject, target);
      if (target.kind !== 'macro') return placesOf(project, target);
      const entry = occurrence.role === 'definition' ? entryOf(project, target.macro) : undefined;
      if (entry) return [project.locate(entry.place)];
      const isCall = occurrence.role === 'use';
      return namesOf([isCall ? implementationOf(project, target.macro, document.packageName) : target.macro]);
    }
  }
}

function definitionsOfEntity(
  project: Project,
  { entity, site, span, node }: Subject & { kind: 'entity' },
): Span[] {
  const { local, python, macro, name } = entity;
  if (local) return local.isImplicit ? [] : [site.fragment.toFile(local)];
  if (python) return [python.member.span];
  if (macro) return namesOf([macro]);
  if (entity.kind === 'package') {
    const owner = project.configuration.package(name);
    return owner && project.files.exists(owner.file) ? [startOf(owner.file)] : [];
  }
  if (entity.kind === 'macro') {
    const inner = site.fragment.tree.children.find(
      (each) => each.typename === 'Macro' && each.name.value === name,
    );
    return inner?.typename === 'Macro' ? [site.fragment.toFile(inner.name)] : [];
  }
  const owner = node.typename === 'Attribute' ? node.target : node;
  if (owner.typename === 'Symbol' && owner.value === 'target') {
    const { file, name: profile, targetName } = project.configuration.profile;
    const path = [profile, 'outputs', targetName, ...(owner === node ? [] : [name])];
    return project.files.exists(file) ? [project.locate({ file, path })] : [];
  }
  if (node.typename !== 'Symbol') return [];
  const own = ['this', 'config', 'model'].includes(name)
    ? nodeAround(project, site.document, span.start)
    : undefined;
  if (own?.properties) return [project.locate(own.properties.place)];
  const member = contextMember(site, name);
  return member ? [member.span] : [];
}

/** Picks the entry that has the call's table, because one source may be declared in several files. */
function sourceEntries(
  project: Project,
  { span, occurrence }: Subject & { kind: 'symbol' },
  target: Target,
): Span[] {
  const table = symbolsOf(project)
    .occurrencesIn(span.file)
    .find(({ call, kind }) => call && call === occurrence.call && kind === 'table')?.target;
  const place = table?.kind === 'table' ? table.node.sourceProperties?.place : undefined;
  return place ? [project.locate(place)] : placesOf(project, target);
}

function parameterNamed({ macro, python }: Entity, name: string): Span[] {
  if (!macro || !hasFile(macro)) return python ? [python.member.span] : [];
  const definition = macro.template.tree.children.find((node) => node.typename === 'Macro');
  const parameter = definition?.args.find((each) => each.name === name);
  return parameter ? [{ file: macro.file, ...nameRange(parameter) }] : [];
}

function entryOrCode(project: Project, node: Node): Span {
  return project.locate(node.properties?.place ?? placeOf(node));
}

function namesOf(macros: readonly IndexedMacro[]): Span[] {
  return macros.filter(hasFile).map(({ nameSpan }) => nameSpan);
}
