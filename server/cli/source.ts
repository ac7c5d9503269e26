import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { textAfter } from '../ide/authoring';
import { generateSource, undeclaredTables } from '../ide/authoring/sources';
import { type Command, UsageError } from './command';

export const command: Command = {
  usage: '[DATABASE.]SCHEMA [TABLE…] [--write]',
  flags: { write: { help: 'Write the YAML file, rather than print it' } },
  async run(call) {
    const [schema, ...named] = call.names;
    if (schema === undefined) throw new UsageError('source takes a schema, and then any of its tables.');
    const { analysis, project, root } = call.session;
    const undeclared = await undeclaredTables(analysis, schema, call.signal);
    const unknown = named.find((table) => !undeclared.includes(table));
    if (unknown) throw new Error(`${schema} has no table "${unknown}", or a source declares it already.`);
    if (undeclared.length === 0) {
      call.log(`Every table of ${schema} is declared already.`);
      return 0;
    }
    const tables = named.length > 0 ? [...new Set(named)] : undeclared;
    const edit = await generateSource(analysis, schema, tables, call.signal);
    const [file, yaml] = [relative(root, edit.file), textAfter(project, edit)];
    if (call.isSet('write')) {
      mkdirSync(dirname(edit.file), { recursive: true });
      writeFileSync(edit.file, yaml);
      call.log(`Declared ${tables.length} ${tables.length === 1 ? 'table' : 'tables'} in ${file}.`);
    }
    if (call.json) call.print(JSON.stringify({ file, tables, yaml }, undefined, 2));
    else if (!call.isSet('write')) call.print(yaml.trimEnd());
    return 0;
  },
};
