/** How a render reaches the installed adapter's own Python. */
import type { Json } from '../base/values';
import type { QuotingPolicy } from './record';

/** Values are encoded as warehouse/adapter/python/values.py describes. */
export interface AdapterCall {
  /** For the sandbox: a value, or one of the names in sandbox.py. On a connection, it is always the adapter. */
  on?: Json;
  /** The member is only looked up when `args` is absent. */
  name: string;
  args?: Json[];
  kwargs?: Record<string, Json>;
}

export interface PythonReply {
  result?: Json;
  failure?: {
    /**
     * `write` is a method that would change something through the adapter's connection. `warehouse` and `callback`
     * are a callback's failures, of which the adapter may handle the first.
     */
    kind: 'setup' | 'raised' | 'unsupported' | 'write' | 'warehouse' | 'callback';
    message: string;
  };
}

export type Callback = (call: AdapterCall) => PythonReply;

/** Calls into a Python that cannot reach the warehouse. What would is handed to `callback`. */
export interface AdapterPython {
  call(adapterType: string, call: AdapterCall, callback: Callback): PythonReply;
  /** Settles when a call need not wait for Python to start. */
  ready?(): Promise<void> | undefined;
}

/** What an adapter's Python says about itself. */
export interface AdapterFacts {
  /** Changes with the adapter's version, and with all else that its answers depend on. */
  digest: string;
  types: readonly string[];
  classNames: Record<'Relation' | 'Column', string>;
  now: string;
  quoteCharacter: string;
  quotePolicy: QuotingPolicy;
  includePolicy: QuotingPolicy;
  columnTypeLabels: Readonly<Record<string, string>>;
  /** Its Relation makes or renders names in a way of its own. */
  overridesRendering: boolean;
  /** The methods of `relation.type`, which is otherwise plain text. */
  relationTypeMethods: readonly string[];
  /** The connection keys of Jinja's `target`, with the adapter's defaults filled in, and secrets masked. */
  target: Record<string, Json>;
  /** The keys of `target` that hold floats, which JSON cannot tell from integers. */
  targetFloats: readonly string[];
}

/** The methods of every adapter that only read. They run on a real connection, and their answers expire. */
export const READING_METHODS = [
  'check_schema_exists',
  'get_column_schema_from_query',
  'get_columns_in_relation',
  'get_relation',
  'list_relations_without_caching',
  'list_schemas',
];

/** When the adapter's Python calls one of these, Headwater answers, since it knows what a plan has changed. */
export const SANDBOX_CALLBACKS = [...READING_METHODS, 'cache_added', 'cache_dropped', 'cache_renamed'];
