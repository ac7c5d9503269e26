import type { Project } from '../project';
import { calledNode, callsAround, type CallSite } from './semantics/callSite';
import { documented, type Entity, type Parameter } from './semantics/entity';
import { entityOf } from './semantics/names';
import { siteAt, type Cursor } from './semantics/site';
import { symbolsOf } from '../analysis/symbols';
import { treasureDataCallAt } from './treasureData';

export interface Signature {
  entity: Entity;
  /** The index of the parameter that the argument at the cursor goes to, if there is one. */
  active?: number;
}

/** Of the innermost call around the cursor that has a known signature. */
export function signatureAt(project: Project, { file, offset }: Cursor): Signature | undefined {
  const document = symbolsOf(project).document(file);
  const site = document && siteAt(project, document, offset);
  if (!site) return undefined;
  for (const around of callsAround(site)) {
    const entity = entityOf(site, calledNode(around));
    if (entity?.parameters)
      return { entity: documented(project, entity), active: activeOf(entity.parameters, around) };
  }
  const call = treasureDataCallAt(site);
  return call?.index === undefined ? undefined : { entity: call.entity, active: call.index };
}

function activeOf(parameters: readonly Parameter[], { call, index, argument }: CallSite): number | undefined {
  const find = (holds: (name: string, at: number) => boolean): number | undefined => {
    const found = parameters.findIndex(({ name }, at) => holds(name, at));
    return found < 0 ? undefined : found;
  };
  if (argument?.typename === 'Keyword')
    return find((name) => name === argument.name || name.startsWith('**'));
  const keywords = call.args
    .slice(0, index)
    .flatMap((each) => (each.typename === 'Keyword' ? [each.name] : []));
  // After a keyword only keywords may come, so the first parameter that is still open is the likely one.
  return find(
    (name, at) => name.startsWith('*') || (at >= index - keywords.length && !keywords.includes(name)),
  );
}
