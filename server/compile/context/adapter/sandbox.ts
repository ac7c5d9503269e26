/** Has the installed adapter's Python answer for the members that are not written here. */
import type { AdapterCall, AdapterRecord, PythonReply } from '../../../adapters';
import { markVolatile } from '../../../base/memo';
import type { Json } from '../../../base/values';
import { Builtin, JinjaError, type Kwargs, NO_KWARGS, unsupported, type Value } from '../../../jinja';
import { DbtError } from '../../../project';
import { argumentsToPython, fromPython, toPython } from './python';

/** What Jinja's `adapter` does for a method that runs in Python. */
export interface CallHost {
  /** The method runs a macro, sends a statement or asks about a table. */
  answer(name: string, args: Value[], kwargs: Kwargs): Value;
  /** The method would change something through its own connection. */
  recordWrite(name: string, args: Value[]): void;
}

export function delegatesToPython({ isWrittenOut, python }: AdapterRecord): boolean {
  return !isWrittenOut && python !== undefined;
}

/** Whether even the names of its relations must be made and rendered by Python. */
export function rendersInPython(adapter: AdapterRecord): boolean {
  return adapter.overridesRendering && !adapter.isVerified && delegatesToPython(adapter);
}

/** @param on A value in Python's form, or one of the names in sandbox.py. */
export function pythonMember(
  adapter: AdapterRecord,
  on: Json,
  name: string,
  host?: CallHost,
): Value | undefined {
  if (name.startsWith('_')) return undefined;
  const { kind, value = null } = ask(adapter, { on, name }) as { kind: string; value?: Json };
  if (kind !== 'method') return kind === 'value' ? fromPython(adapter, value) : undefined;
  return new Builtin(name, (args, kwargs) => callPython(adapter, on, name, args, kwargs, host));
}

export function callPython(
  adapter: AdapterRecord,
  on: Json,
  name: string,
  args: Value[] = [],
  kwargs: Kwargs = NO_KWARGS,
  host?: CallHost,
): Value {
  const onWrite = host && ((): void => host.recordWrite(name, [...args, ...kwargs.values()]));
  return fromPython(adapter, ask(adapter, { on, name, ...argumentsToPython(args, kwargs) }, host, onWrite));
}

function ask(adapter: AdapterRecord, call: AdapterCall, host?: CallHost, onWrite?: () => void): Json {
  if (!adapter.python) throw unsupported(`'${call.name}' without dbt-${adapter.type} installed`);
  const thrown: unknown[] = [];
  const { result = null, failure } = adapter.python.call(adapter.type, call, (callback) => {
    try {
      return { result: toPython(answer(adapter, callback, host)) };
    } catch (error) {
      thrown.push(error);
      return failureOf(error);
    }
  });
  if (!failure) return result;
  const last = thrown.at(-1);
  if (failure.kind === 'callback' || (last instanceof Error && last.message === failure.message)) throw last;
  if (failure.kind === 'raised') throw new JinjaError('raised', failure.message);
  if (failure.kind === 'write' && onWrite) return (onWrite(), null);
  if (failure.kind === 'setup') markVolatile();
  const reason = failure.kind === 'setup' ? `. ${failure.message}` : `: ${failure.message}`;
  throw new JinjaError(
    'unsupported',
    `Headwater cannot work out '${call.name}' of dbt-${adapter.type}${reason}`,
  );
}

function answer(
  adapter: AdapterRecord,
  { name, args = [], kwargs = {} }: AdapterCall,
  host?: CallHost,
): Value {
  if (!host) throw unsupported(`adapter.${name} from inside one of the adapter's objects`);
  const named = new Map(Object.entries(kwargs).map(([key, value]) => [key, fromPython(adapter, value)]));
  return host.answer(name, fromPython(adapter, args) as Value[], named);
}

/** An adapter may handle the warehouse's refusal, as of a table that is missing. Anything else ends its call. */
function failureOf(error: unknown): PythonReply {
  const isRefusal = error instanceof DbtError && error.code === 'warehouse-error';
  return {
    failure: isRefusal ? { kind: 'warehouse', message: error.message } : { kind: 'callback', message: '' },
  };
}
