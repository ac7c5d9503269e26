import { faultsAbove, reportColumn, reportNode } from '../ide/lineage/report';
import { type Command, nodeNamed, UsageError } from './command';

export const command: Command = {
  usage: 'NAME [--column C]',
  flags: { column: { value: 'C', help: 'Follow one column of the node' } },
  async run(call) {
    const { session, signal } = call;
    const [name, ...others] = call.names;
    if (name === undefined || others.length > 0) throw new UsageError('lineage takes the name of one node.');
    await session.project.index({ signal });
    const node = nodeNamed(session, name);
    const column = call.option('column');
    const report =
      column === undefined
        ? reportNode(session.project, node)
        : await reportColumn(session.analysis, node, column, signal);
    const text = call.json ? JSON.stringify(report.data, null, 2) : report.tree;
    // A column's name may come from the warehouse, and be in none of the project's files.
    const source = JSON.stringify([report.data.upstream, report.data.downstream]);
    call.print(session.project.redact(text, { source }));
    const faults = faultsAbove(session.analysis, node);
    for (const fault of faults) call.log(fault);
    return faults.length > 0 ? 1 : 0;
  },
};
