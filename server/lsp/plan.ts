import { buildPlan } from '../ide/plan';
import type { Span } from '../project';
import type { TextLocation } from '../protocol/messages';
import type { BuildPlan } from '../protocol/plan';
import type { Server } from './server';

export function register(server: Server): void {
  const { convert } = server;
  server.onRequest('headwater/plan', async ({ uri, nodeId, state, ask }, signal) => {
    const session = server.session(uri);
    const file = convert.toPath(uri);
    const nodes = session.project.nodesInFile(file);
    // A properties file holds tests and sources, and of what can be built only snapshots.
    const built = nodes.filter(({ resourceType }) => !/\.ya?ml$/.test(file) || resourceType === 'snapshot');
    const node = built.find(({ id }) => id === nodeId) ?? built[0];
    if (!node) return null;
    if (ask === 'again') {
      session.consent.give();
      session.analysis.warehouseCache.clear();
    }
    const plan = await buildPlan(session.analysis, node, {
      state,
      mayAsk: ask !== undefined,
      signal,
    });
    return withLocations(server, plan);
  });
}

type Located<Where> = Pick<BuildPlan<Where>, 'steps' | 'problem'>;

export function withLocations<Plan extends Located<Span>>(
  { convert }: Server,
  { steps, problem, ...rest }: Plan,
): Omit<Plan, 'steps' | 'problem'> & Located<TextLocation> {
  return {
    ...rest,
    steps: steps.map(({ location, macro, ...step }) => ({
      ...step,
      location: convert.toLocation(location),
      macro: macro && { name: macro.name, location: convert.toLocation(macro.location) },
    })),
    problem: problem && { ...problem, location: convert.toLocation(problem.location) },
  };
}
