import type { Context } from '../context';

/** What a panel or a code lens passes to a command, in place of a file. */
export interface Subject {
  root: string;
  nodeId?: string;
}

export function isSubject(argument: unknown): argument is Subject {
  return typeof (argument as Partial<Subject> | undefined)?.root === 'string';
}

/** The folder of the project that a command is meant for. Undefined when the user would not choose. */
export async function rootFor(context: Context, argument: unknown): Promise<string | undefined> {
  if (isSubject(argument)) return argument.root;
  const uri = await context.active.projectFor(argument);
  return uri && (await context.server.request('headwater/describeFile', { uri }))?.root;
}
