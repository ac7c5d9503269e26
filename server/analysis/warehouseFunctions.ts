import { isDeepStrictEqual } from 'node:util';
import type { SqlFunction } from '../adapters';
import { groupBy } from '../project';
import type { QueryResult } from '../warehouse';
import type { Analysis } from './analysis';

/** The overloads of each function, by its name in lower case. */
export type FunctionsByName = ReadonlyMap<string, readonly SqlFunction[]>;

/** A build empties the warehouse's cache, but seldom changes a function, so the list outlives it. */
const LIFETIME_MS = 10 * 60_000;

interface Listing {
  connection: unknown;
  functions: FunctionsByName;
  askedAt: number;
  hasFailed: boolean;
  done: Promise<void>;
}

const listings = new WeakMap<Analysis, Listing>();

/** The functions as last listed. It never waits: a list that is missing or old is asked for in the background. */
export function knownFunctions(analysis: Analysis, { mayAsk = true } = {}): FunctionsByName {
  if (!mayAsk) return heldListing(analysis)?.functions ?? new Map();
  return listingOf(analysis).functions;
}

/** The functions, once the warehouse has answered or failed. */
export async function listedFunctions(analysis: Analysis): Promise<FunctionsByName> {
  const listing = listingOf(analysis);
  await listing.done;
  return listing.functions;
}

function heldListing(analysis: Analysis): Listing | undefined {
  const held = listings.get(analysis);
  return isDeepStrictEqual(held?.connection, connectionOf(analysis)) ? held : undefined;
}

function connectionOf({ project, warehouseCache }: Analysis): unknown {
  return [project.configuration.profile, warehouseCache.canAsk];
}

function listingOf(analysis: Analysis): Listing {
  const { warehouseCache } = analysis;
  const last = heldListing(analysis);
  const now = performance.now();
  // After a failure, the next attempt waits for a save or a build, so that typing never repeats a sign-in.
  if (last && (last.hasFailed ? last.askedAt >= warehouseCache.expiredAt : now - last.askedAt < LIFETIME_MS))
    return last;
  const listing: Listing = {
    connection: connectionOf(analysis),
    functions: last?.functions ?? new Map(),
    askedAt: now,
    hasFailed: false,
    done: ask(analysis).then(
      (functions) => void (listing.functions = functions),
      () => void Object.assign(listing, { hasFailed: true, askedAt: performance.now() }),
    ),
  };
  listings.set(analysis, listing);
  return listing;
}

async function ask({ project, warehouseCache }: Analysis): Promise<FunctionsByName> {
  const list = project.configuration.adapter.functionList;
  if (!list || !warehouseCache.canAsk) return new Map();
  // Connecting takes some work on this thread, which the request at hand must not wait for.
  await new Promise(setImmediate);
  const question = { sql: list.sql };
  await warehouseCache.ask(question, warehouseCache.freshness());
  const { columns = [], rows = [] } = (warehouseCache.known(question)?.value ?? {}) as Partial<QueryResult>;
  const names = columns.map(({ name }) => name.toLowerCase());
  const overloads = rows
    .map((row) => list.read((column) => String(row[names.indexOf(column)] ?? '')))
    .filter(({ name }) => /^\p{L}[\p{L}\p{N}_]*$/u.test(name))
    .sort((a, b) => (a.parameters?.length ?? 0) - (b.parameters?.length ?? 0));
  return groupBy(overloads, ({ name }) => name.toLowerCase());
}
