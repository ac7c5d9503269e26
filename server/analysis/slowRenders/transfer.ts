import { Dict, Tuple, type Value } from '../../jinja';
import type { Files, Invocation, Node, ProjectOptions } from '../../project';
import type { Answer, Question } from '../../warehouse';
import type { DeferSettings } from '../defer';

/** All that a thread needs to open its own copy of the project, and repeat one render in it. */
export interface Task {
  root: string;
  options: ProjectOptions;
  buffers: ReadonlyMap<string, string>;
  node: Pick<Node, 'id' | 'file' | 'rawCode'>;
  part: string;
  compile?: {
    /** Encoded. */
    options: unknown;
    deferSettings?: DeferSettings;
    invocation: Invocation;
    answers: ReadonlyMap<string, Answer>;
  };
}

/** One call of `Files`, with what it gave. */
export interface FileRead {
  method: keyof Pick<Files, 'contents' | 'list' | 'folders'>;
  path: string;
  result: unknown;
}

export type Outcome =
  /** The value is encoded. */
  | { kind: 'rendered'; value: unknown; questions: readonly Question[]; milliseconds: number }
  /** The result holds an object that cannot pass between threads. */
  | { kind: 'untransferable' }
  | { kind: 'failed'; message: string };

/** What the thread has read since its last report, and at the end its outcome. */
export interface Report {
  reads: readonly FileRead[];
  outcome?: Outcome;
}

export class Untransferable extends Error {}

/** Turns Python's containers into plain data, and a node into its name. Throws for any other kind of object. */
export function encode(value: unknown): unknown {
  if (typeof value === 'function') throw new Untransferable();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(encode);
  if (value.constructor === Dict) return { $dict: encode((value as Dict).entries()) };
  if (value.constructor === Tuple) return { $tuple: encode((value as Tuple).items) };
  if (value instanceof Set) return { $set: encode([...value]) };
  if (value.constructor !== Object) throw new Untransferable();
  if ('resourceType' in value && 'fqn' in value) return { $node: (value as Node).id };
  return mapValues(value, encode);
}

export function decode(value: unknown, nodeOf: (id: string) => Node | undefined): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const inner = (each: unknown): unknown => decode(each, nodeOf);
  if (Array.isArray(value)) return value.map(inner);
  if ('$dict' in value) return new Dict(inner(value.$dict) as [Value, Value][]);
  if ('$tuple' in value) return new Tuple(inner(value.$tuple) as Value[]);
  if ('$set' in value) return new Set(inner(value.$set) as unknown[]);
  return '$node' in value ? nodeOf(value.$node as string) : mapValues(value, inner);
}

function mapValues(record: object, map: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}
