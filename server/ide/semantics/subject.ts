import type { Range, Syntax } from '../../jinja';
import { unique, type Node, type Project, type Span } from '../../project';
import { resolvedCalls } from '../../project/calls';
import { symbolsOf, type Document, type Occurrence, type Target } from '../../analysis/symbols';
import {
  argumentOf,
  calleeOf,
  insideQuotes,
  nameRange,
  settingsOf,
  stringOf,
  touches,
} from '../../analysis/symbols/calls';
import { localAt } from '../../analysis/symbols/locals';
import { valueAt } from '../../base/yaml';
import { calledNode, callsAround } from './callSite';
import { macroEntity, type Entity } from './entity';
import { entityOf } from './names';
import {
  configKeyOf,
  configuredByKey,
  siteAt,
  testTakingKey,
  yamlSiteAt,
  type Cursor,
  type Site,
} from './site';

/** What the cursor is on. Hover and every kind of navigation start from this. */
export type Subject = { document: Document; span: Span } & Referent;

type Referent =
  | { kind: 'symbol'; occurrence: Occurrence; target: Target }
  /** A `ref` or `source` whose name is built at run time, with what it gave when the model was parsed. */
  | { kind: 'nodes'; nodes: Node[] }
  | { kind: 'entity'; entity: Entity; site: Site; node: Syntax.Node }
  | { kind: 'parameter'; name: string; of: Entity }
  /** A config key, where it is set or read. */
  | { kind: 'setting'; key: string; isOfTest?: boolean };

export function subjectAt(project: Project, { file, offset }: Cursor): Subject | undefined {
  const document = symbolsOf(project).document(file);
  if (!document) return undefined;
  const occurrence = symbolsOf(project).occurrenceAt(file, offset);
  if (occurrence?.target)
    return { document, span: occurrence.span, kind: 'symbol', occurrence, target: occurrence.target };
  const site = siteAt(project, document, offset);
  return site ? subjectInTemplate(site) : subjectInYaml(project, document, offset);
}

function subjectInTemplate(site: Site): Subject | undefined {
  const { document, fragment, offset } = site;
  const at = (range: Range, referent: Referent): Subject => ({
    document,
    span: fragment.toFile(range),
    ...referent,
  });
  const [around] = callsAround(site);
  const setting = around?.call.typename === 'FunCall' ? settingAt(site, around.call) : undefined;
  if (setting) return at(setting.range, { kind: 'setting', key: setting.key });
  if (around?.argument?.typename === 'Keyword' && touches(nameRange(around.argument), offset)) {
    const of = entityOf(site, calledNode(around));
    return of && at(nameRange(around.argument), { kind: 'parameter', name: around.argument.name, of });
  }

  const node = site.path.findLast((each) => {
    const range = rangeOfName(each);
    return range && touches(range, offset);
  });
  const range = node && rangeOfName(node);
  const isCallee = node?.typename === 'Symbol' && (node.value === 'ref' || node.value === 'source');
  const relation = !node || isCallee ? relationAround(site) : undefined;
  if (relation || !node || !range) return relation;
  const local = node.typename === 'Parameter' ? localAt(fragment.locals, node.name, offset) : undefined;
  const entity: Entity | undefined = local
    ? { name: local.name, kind: 'local', local }
    : entityOf(site, node);
  return entity && at(range, { kind: 'entity', entity, site, node });
}

function rangeOfName(node: Syntax.Node): Range | undefined {
  if (node.typename === 'Symbol') return node.value ? node : undefined;
  const isNamed =
    node.typename === 'Attribute' || node.typename === 'Filter' || node.typename === 'Parameter';
  return isNamed ? nameRange(node) : undefined;
}

function settingAt(
  { fragment: { source }, offset }: Site,
  call: Syntax.FunCall,
): { key: string; range: Range } | undefined {
  const callee = calleeOf(call);
  if (callee === 'config') {
    const setting = settingsOf(source, call).find(({ key }) => touches(key, offset));
    return setting && { key: configKeyOf(setting.name), range: setting.key };
  }
  const argument =
    callee === 'config.get' || callee === 'config.require' ? argumentOf(call, 0, 'name') : undefined;
  const key = stringOf(argument);
  return argument && key && touches(argument, offset)
    ? { key: configKeyOf(key), range: insideQuotes(source, argument) }
    : undefined;
}

/** Treats any position in a `ref` or `source` call as the node that the call resolves to. */
function relationAround({ project, document, fragment, path }: Site): Subject | undefined {
  const call = path.findLast((node) => node.typename === 'FunCall');
  if (!call || !['ref', 'source'].includes(calleeOf(call) ?? '')) return undefined;
  const span = fragment.toFile(call);
  const occurrence = symbolsOf(project)
    .occurrencesIn(document.file)
    .findLast((each) => each.call === call && (each.kind === 'model' || each.kind === 'table'));
  if (occurrence?.target) return { document, span, kind: 'symbol', occurrence, target: occurrence.target };
  const nodes = project
    .nodesInFile(document.file)
    .flatMap((node) => resolvedCalls(project, node))
    .filter(({ place }) => 'start' in place && place.start <= span.end && span.start < place.end)
    .flatMap(({ parent }) => parent ?? []);
  const isOwn = occurrence?.isDynamic && fragment.role === 'code' && nodes.length > 0;
  return isOwn ? { document, span, kind: 'nodes', nodes: unique(nodes) } : undefined;
}

function subjectInYaml(project: Project, document: Document, offset: number): Subject | undefined {
  const { scalar, path = [], isKey } = yamlSiteAt(document, offset) ?? {};
  if (!scalar || !isKey) return undefined;
  const where = { document, span: { file: document.file, start: scalar.start, end: scalar.end } };
  const isFolder =
    document.kind === 'project' &&
    !scalar.value.startsWith('+') &&
    valueAt(document.yaml, ...path)?.type === 'map';
  if (configuredByKey(document, path) && !isFolder)
    return {
      ...where,
      kind: 'setting',
      key: configKeyOf(scalar.value),
      isOfTest: configuredByKey(document, path) === 'test',
    };
  const test = testTakingKey(project, document, path);
  return test && { ...where, kind: 'parameter', name: scalar.value, of: macroEntity(test) };
}
