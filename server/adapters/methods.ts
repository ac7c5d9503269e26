import { createHash } from 'node:crypto';
import { Attributes } from '../base/objects';
import { asDict, define, listAt } from '../base/values';
import { call, Dict, getAttr, JinjaError, methodTable, str, type Tuple, type Value } from '../jinja';

/** What an adapter's own methods can reach. Jinja's `adapter` implements it. */
export interface AdapterHost {
  target: Dict;
  /** Absent while dbt parses. It records a write, and sends none. */
  database?: {
    execute(sql: string, fetch: boolean): Tuple;
    begin(): null;
    change(method: string, kwargs: Record<string, Value>): null;
    /** Records a change that the adapter makes through the warehouse's API. */
    callApi(method: string, args: Value[]): null;
    /** Asks one of the `readingMethods`. Undefined while there is no answer. */
    callPython(method: string, args: Value[]): Value | undefined;
    /** The statement that made a table in this plan; null if it is known to be absent; otherwise undefined. */
    creationOf(relation: Value): string | null | undefined;
    isReplaceable(relation: Value, partitionBy: Value, clusterBy: Value): boolean;
  };
  /** Calls the adapter's own method, with no connection. */
  callOwn(method: string, args: Value[]): Value;
  column(name: string, dtype: string): Value;
  isRelation(value: Value): boolean;
}

export type Methods = ReturnType<typeof methodTable<AdapterHost>>;

/** Methods of dbt-postgres and dbt-duckdb, for those two and for any adapter whose Python cannot be asked. */
export const INHERITED_METHODS = methodTable<AdapterHost>({
  'verify_database(database)': ({ target }, [name = null]) => {
    const expected = str(target.get('database') ?? null);
    if (str(name).replace(/^"|"$/g, '').toLowerCase() === expected.toLowerCase()) return '';
    throw new JinjaError('raised', `Postgres cannot reach the database ${str(name)} from ${expected}.`);
  },
  'is_motherduck()': ({ target }) => /^(md|motherduck):/.test(str(target.get('path') ?? '')),
  'disable_transactions()': ({ target }) => target.get('disable_transactions') ?? false,
  'external_root()': ({ target }) => target.get('external_root') ?? '.',
  'escape_sql_string(value)': (_, [text = null]) => str(text).replaceAll("'", "''"),
  'warn_once(msg)': () => null,
});

/** Those of the adapters that make indexes. */
export const INDEX_METHODS = methodTable<AdapterHost>({
  'parse_index(raw_index)': (_, [written = null]) => (written === null ? null : indexConfig(written)),
});

/** `config.get(key)`, on Jinja's `config` or on a dict. */
export function setting(config: Value, key: string): Value {
  return call(getAttr(config, 'get'), [key]);
}

function indexConfig(written: Value): Value {
  const columns = written instanceof Dict ? listAt(written, 'columns') : [];
  if (columns.length === 0) throw new JinjaError('raised', 'An index must be a mapping with `columns`.');
  // dbt also hashes the time, so no name that we give can be the one that it will.
  const render = define('render(relation)', (relation = null) =>
    createHash('md5')
      .update(str([written, relation]))
      .digest('hex'),
  );
  const [unique = false, type = null] = ['unique', 'type'].map((key) => asDict(written).get(key));
  return new Attributes('IndexConfig', { columns, unique, type, render });
}
