import { writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { newCatalog } from '../ide/authoring/catalog';
import { type Command, UsageError } from './command';

export const command: Command = {
  usage: '',
  async run(call) {
    if (call.names.length > 0) throw new UsageError('catalog takes no names: it reads every source.');
    const { analysis, root } = call.session;
    const { file, text, count, missing } = await newCatalog(analysis, call.signal);
    writeFileSync(file, text);
    const name = relative(root, file);
    if (missing.length > 0) call.log(`The warehouse has no table for: ${missing.join(', ')}`);
    if (call.json) call.print(JSON.stringify({ file: name, sources: count, missing }, undefined, 2));
    else call.log(`Wrote the columns of ${count} ${count === 1 ? 'source' : 'sources'} to ${name}.`);
    return 0;
  },
};
