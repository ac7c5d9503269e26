/** The strings that dbt's own functions take. */
import type { Syntax } from '../../jinja';
import type { CallSite } from '../semantics/callSite';
import { listNodeNames, isReferableKind, type NodeName } from '../semantics/nameIndex';
import { innerMacros } from '../semantics/names';
import { configKeyOf, nodeAround, type Site } from '../semantics/site';
import { calleeOf, positionalArguments, settingsOf, stringOf, touches } from '../../analysis/symbols/calls';
import { valueIn } from '../../analysis/symbols/wrappers';
import { symbolsOf } from '../../analysis/symbols';
import * as offer from './choices';
import type { Choice } from './types';

/** Undefined where the argument is free text. */
export function stringChoices(
  context: offer.CompletionContext,
  site: Site,
  { call, index, argument }: CallSite,
): Choice[] | undefined {
  if (call.typename !== 'FunCall') return undefined;
  const keyword = argument?.typename === 'Keyword' ? argument.name : undefined;
  const positional = positionalArguments(call).map(stringOf);
  const [first] = positional;
  switch (calleeOf(call)) {
    case 'ref':
      if (keyword === 'v' || keyword === 'version')
        return offer.versionChoices(context, positional.at(-1) ?? '');
      return keyword ? undefined : nodesOrPackages(context, positional, index, isReferableKind);
    case 'function':
      return nodesOrPackages(context, positional, index, ({ kind }) => kind === 'function');
    case 'source':
      return index === 0
        ? offer.sourceChoices(context)
        : index === 1
          ? offer.tableChoices(context, first)
          : undefined;
    case 'var':
    case 'var.has_var':
      return index === 0 ? offer.varChoices(context) : undefined;
    case 'doc':
      return offer.docChoices(context, index === 1 ? first : undefined);
    case 'metric':
      return context.project.indexes.properties
        .entriesOf('metrics')
        .map(({ name }) => ({ label: name, kind: 'value' }));
    case 'adapter.dispatch':
      if (keyword ? keyword === 'macro_name' : index === 0)
        return offer.dispatchChoices(context, innerMacros(site));
      return offer.packageChoices(
        context.project.packages().map(({ kind, name }) => (kind === 'builtin' ? 'dbt' : name)),
      );
    case 'config.get':
    case 'config.require':
      return index === 0 ? keysFor(context, site, call) : undefined;
    case 'config': {
      const settings = settingsOf(site.fragment.source, call);
      if (!keyword && settings.some(({ key }) => touches(key, site.offset)))
        return keysFor(context, site, call);
      const setting = settings.find(({ value }) => touches(value, site.offset));
      const isDirect = setting?.value.typename === 'Literal' || setting?.value.typename === 'Symbol';
      const values = isDirect ? offer.configValueChoices(context, configKeyOf(setting.name)) : [];
      return values.length > 0 ? values : undefined;
    }
  }
  return wrapperChoices(context, call, keyword ?? index);
}

/** For a macro that passes the argument on to `ref` or `source`. */
function wrapperChoices(
  context: offer.CompletionContext,
  call: Syntax.FunCall,
  argument: string | number,
): Choice[] | undefined {
  const forwarding = symbolsOf(context.project)
    .wrappers.forwardings(call, context.packageName)
    .find(({ name }) => !name.isList && (name.keyword === argument || name.index === argument));
  if (!forwarding) return undefined;
  const qualifier = valueIn(call, forwarding.qualifier) ?? undefined;
  if (forwarding.kind === 'source') return offer.sourceChoices(context);
  if (forwarding.kind === 'table') return offer.tableChoices(context, qualifier);
  return offer.nodeChoices(
    context,
    (each) => isReferableKind(each) && (qualifier ?? each.packageName) === each.packageName,
  );
}

/** The config keys that the call does not set yet. */
export function keysFor(context: offer.CompletionContext, site: Site, call: Syntax.FunCall): Choice[] {
  const { project, document, fragment, offset } = site;
  const type = nodeAround(project, document, fragment.toFile(call).start)?.resourceType ?? 'model';
  const others = settingsOf(fragment.source, call).filter(({ key }) => !touches(key, offset));
  return offer.configKeyChoices(
    context,
    type,
    calleeOf(call) === 'config' ? others.map(({ name }) => configKeyOf(name)) : [],
  );
}

/** Completes a node, or a package where the call has two arguments and the cursor is in the first. */
function nodesOrPackages(
  context: offer.CompletionContext,
  names: (string | undefined)[],
  index: number,
  isWanted: (node: NodeName) => boolean,
): Choice[] | undefined {
  const isSelf = ({ kind, place }: NodeName): boolean =>
    kind === 'model' && !('path' in place) && place.file === context.file;
  const nodes = (inPackage?: string): Choice[] =>
    offer.nodeChoices(
      context,
      (each) => isWanted(each) && !isSelf(each) && (inPackage ?? each.packageName) === each.packageName,
    );
  if (index > 0) return index === 1 && names[0] ? nodes(names[0]) : undefined;
  const packages = listNodeNames(context.project)
    .filter(isWanted)
    .map(({ packageName }) => packageName);
  if (names.length > 1) return offer.packageChoices(packages);
  return [...nodes(), ...offer.packageChoices(packages.filter((name) => name !== context.packageName))];
}
