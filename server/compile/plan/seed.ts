import type { Json } from '../../base/values';
import { JinjaError, str, Tuple, type Value } from '../../jinja';
import { dictAt, type Node, textAt } from '../../project';
import { toPython } from '../context/adapter/python';
import { callPython } from '../context/adapter/sandbox';
import { EMPTY_TABLE, Table } from '../context/adapter/table';
import type { Context } from '../context/context';

/** dbt's macros write a placeholder for each cell, which takes about a second for this much. */
const LARGEST_SEED = 1_000_000;

/** `load_agate_table()`. dbt's own reader gives the cells and their types, from the text that the editor has. */
export function loadSeed({ adapter, configuration }: Context, { file, config, name }: Node): Table {
  const text = configuration.files.read(file);
  if (text === undefined || text.length > LARGEST_SEED)
    throw new JinjaError('limit', `${name} is over 1 MB, which is the most that a seed's plan reads.`);
  const textColumns = new Tuple(dictAt(config, 'column_types').keys().map(str));
  const source = { $seed: toPython([text, textColumns, textAt(config, 'delimiter') ?? ',']) };
  const { fields } = callPython(adapter, 'headwater', 'load_agate_table', [
    new SeedTable(EMPTY_TABLE.fields, source, file),
  ]) as Table;
  return new SeedTable(fields, source, file);
}

/** Python reads the text again, because its types hold more than their names. */
class SeedTable extends Table {
  constructor(
    fields: Table['fields'],
    private readonly source: Json,
    private readonly file: string,
  ) {
    super(fields);
  }

  override toPython(): Json {
    return this.source;
  }

  override getAttr(name: string): Value | undefined {
    return name === 'original_abspath' ? this.file : super.getAttr(name);
  }
}
