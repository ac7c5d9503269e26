import { EXECUTE_NODE_COMMAND, type ExecuteSubject } from '../../server/protocol/execute';
import type { Context } from '../context';
import { showCostEstimate } from './cost';
import { fixedSource, sourceFor } from './source';
import { ResultsView } from './view';

export function activate(context: Context): void {
  const view = new ResultsView(context);
  context.command('headwater.executeSql', async (argument?: unknown) =>
    view.execute(await sourceFor(context, argument)),
  );
  context.command(EXECUTE_NODE_COMMAND, (subject: ExecuteSubject) => view.execute(fixedSource(subject)));
  context.command('headwater.cancelQuery', () => view.cancel());
  context.command('headwater.estimateCost', async (argument?: unknown) => {
    const source = await sourceFor(context, argument);
    if ((await showCostEstimate(context.server, await source.subject())) === 'execute')
      await view.execute(source);
  });
}
