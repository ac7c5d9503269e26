import * as l10n from '@vscode/l10n';
import { lookUpVariable } from '../../project/baseContext';
import type { Syntax } from '../../jinja';
import { hasJinja, unique, type Node, type Span } from '../../project';
import { describeWindow } from '../../adapters';
import type { Analysis } from '../../analysis';
import { documented, macroEntity, parameterLabel, signatureOf } from '../semantics/entity';
import { nodeAround, siteAt, type Cursor, type Site } from '../semantics/site';
import { subjectAt, type Subject } from '../semantics/subject';
import { symbolsOf, type Target } from '../../analysis/symbols';
import { argumentOf, stringOf } from '../../analysis/symbols/calls';
import { treasureDataCallAt, windowsOf } from '../treasureData';
import { functionHover } from '../sqlFunctions';
import { describeConfig, describeSetting } from './config';
import { describeEntity, describeWatched } from './entities';
import { describeNode, describeSource, listNodes } from './nodes';
import { propertyHover } from './properties';
import { watch } from './watch';
import { paragraphs, Writer, type Locate } from './writer';

export interface Hover {
  span: Span;
  markdown: string;
}

/** The hover for Jinja and YAML. It never queries the warehouse. */
export function hoverAt(
  analysis: Analysis,
  cursor: Cursor,
  locate: Locate,
  now = Date.now(),
): Hover | undefined {
  const { project } = analysis;
  const write = new Writer(project, locate);
  const subject = subjectAt(project, cursor);
  const markdown = subject && describe(analysis, write, subject);
  if (subject && markdown) return { span: subject.span, markdown };
  const document = symbolsOf(project).document(cursor.file);
  const site = document && siteAt(project, document, cursor.offset);
  if (!site) return document && propertyHover(write, document, cursor.offset);
  if (subject) return undefined;
  return treasureDataHover(analysis, write, site, now) ?? functionHover(analysis, write, cursor);
}

/** What a symbol is, wherever it is named. */
function describeTarget(write: Writer, target: Target, fromPackage: string): string {
  switch (target.kind) {
    case 'model':
    case 'table':
      return describeNode(write, target.node);
    case 'source':
      return describeSource(write, target.name, target.entries);
    case 'macro':
      return describeEntity(write, macroEntity(target.macro), fromPackage);
    case 'doc':
      return paragraphs([
        `**${write.text(target.name)}** · ${write.link(target.block.span)}`,
        write.text(target.block.contents),
      ]);
    case 'var':
      return describeVar(write, target.name, fromPackage);
  }
}

export function describeVar(write: Writer, name: string, fromPackage: string): string {
  const { project } = write;
  const found = project.variable(name, fromPackage);
  const heading = `**${write.text(name)}** · var`;
  if (!found) return paragraphs([heading, l10n.t('Not set.')]);
  return paragraphs([
    heading,
    write.literal(found.value),
    found.place
      ? l10n.t('Set in {0}', write.link(project.locate(found.place)))
      : l10n.t('Set with {0}', '`--vars`'),
  ]);
}

function describe(analysis: Analysis, write: Writer, subject: Subject): string | undefined {
  const { project } = analysis;
  const { document, span } = subject;
  switch (subject.kind) {
    case 'symbol':
      return describeSymbol(analysis, write, subject);
    case 'nodes':
      return subject.nodes.length === 1
        ? describeNode(write, subject.nodes[0] as Node)
        : listNodes(write, subject.nodes);
    case 'entity':
      return describeName(analysis, write, subject);
    case 'setting': {
      // A test's config is not that of the model that the entry describes.
      const node = nodeAround(project, document, span.start);
      return describeSetting(write, subject.key, subject.isOfTest ? undefined : node);
    }
    case 'parameter': {
      const parameter = documented(project, subject.of).parameters?.find(({ name }) => name === subject.name);
      return parameter && paragraphs([write.code(parameterLabel(parameter)), write.text(parameter.summary)]);
    }
  }
}

function describeSymbol(analysis: Analysis, write: Writer, subject: Subject & { kind: 'symbol' }): string {
  const { document, target, occurrence, span } = subject;
  const { call, fragment, kind } = occurrence;
  const isScoped = target.kind === 'var' && occurrence.qualifier !== undefined;
  const general = describeTarget(write, target, (isScoped && occurrence.qualifier) || document.packageName);
  const site = call && siteAt(analysis.project, document, span.start);
  if (!call || !site || site.fragment !== fragment) return general;
  if (target.kind === 'macro' && kind === 'macro') {
    // The call of a `{% call %}` block cannot be taken out of it.
    const isBlock = site.path.some((node) => node.typename === 'CallBlock' && node.call === call);
    return paragraphs([
      general,
      !isBlock && describeWatched(write, l10n.t('This call gives'), watch(analysis, site, call)),
    ]);
  }
  if (target.kind !== 'var') return general;
  const value = analysis.project.variable(target.name, document.packageName)?.value;
  const fallback = argumentOf(call, 1, 'default');
  if (value === undefined && fallback)
    return paragraphs([
      general,
      l10n.t(
        'This call gives its default, {0}',
        write.code(site.fragment.source.slice(fallback.start, fallback.end)),
      ),
    ]);
  const isTemplate = typeof value === 'string' && hasJinja(value);
  return paragraphs([
    general,
    isTemplate && describeWatched(write, l10n.t('This call gives'), watch(analysis, site, call)),
  ]);
}

function describeName(
  analysis: Analysis,
  write: Writer,
  subject: Subject & { kind: 'entity' },
): string | undefined {
  const { entity, site, node, document, span } = subject;
  const { local, name } = entity;
  const isGlobal = node.typename === 'Symbol' && !local && !entity.macro;
  const own = isGlobal ? nodeAround(write.project, document, span.start) : undefined;
  if (own && name === 'config') return describeConfig(write, own);
  if (own && name === 'this' && own.relationName) return describeNode(write, own);
  if (entity.kind === 'package') return `**${write.text(name)}** · ${l10n.t('package')}`;
  if (local) {
    const isBinding = local.start === node.start;
    const expression = isBinding ? (local.binder.typename === 'Set' ? local.value : undefined) : node;
    const isWatchable = expression && !local.isImplicit && !holdsBody(expression);
    const [tag = ''] =
      /^[^]*?%\}/.exec(site.fragment.source.slice(local.binder.start, local.binder.end)) ?? [];
    return paragraphs([
      write.block(tag || name),
      isWatchable && describeWatched(write, l10n.t('Here it is'), watch(analysis, site, expression)),
    ]);
  }
  const general = describeEntity(write, entity, document.packageName);
  const call = site.path.find(
    (each): each is Syntax.FunCall => each.typename === 'FunCall' && each.name === node,
  );
  if (isGlobal && name === 'target')
    return paragraphs([general, write.code(write.project.configuration.profile.targetName)]);
  // The value is not shown: nothing says which of a machine's variables are secret.
  const variable = isGlobal && name === 'env_var' && call ? stringOf(argumentOf(call, 0, 'var')) : undefined;
  if (variable === undefined) return general;
  const isSet = lookUpVariable(write.project.configuration.base.env, variable) !== undefined;
  return paragraphs([
    general,
    isSet ? l10n.t('{0} is set.', write.code(variable)) : l10n.t('{0} is not set.', write.code(variable)),
  ]);
}

function holdsBody(node: Syntax.Node): boolean {
  return node.typename === 'Capture' || (node.typename === 'Filter' && holdsBody(node.target));
}

function treasureDataHover(analysis: Analysis, write: Writer, site: Site, now: number): Hover | undefined {
  const call = treasureDataCallAt(site);
  const range = call?.index === undefined ? call?.name : call.literal;
  if (!call || !range) return undefined;
  const windows = unique(windowsOf(analysis, site, call, now).map(describeWindow));
  const markdown = paragraphs([
    write.block(signatureOf(call.entity)),
    write.text(call.entity.summary),
    ...windows.map((window) => l10n.t('Run now, it covers {0}', `**${write.text(window)}**`)),
    `*${l10n.t('A function of Treasure Data. This is from secondary sources, and was not checked against the service.')}*`,
  ]);
  return { span: site.fragment.toFile(range), markdown };
}
