import { isInteger, parse } from 'lossless-json';
import { messageOf, WarehouseError } from '../error';
import { tooLargeError } from '../rows';
import type { Cell } from '../types';
import type { ReplyHeaders } from './session';
import type { TrinoSettings } from './settings';
import type { DriverColumn } from './values';

export interface Reply {
  status: number;
  headers: ReplyHeaders;
  text: string;
}

/** One answer of the client protocol. */
export interface Page {
  id: string;
  nextUri?: string;
  columns?: DriverColumn[];
  data?: Cell[][];
  updateType?: string;
  stats?: { state: string; progressPercentage?: number | null };
  /** The message, if the query failed. */
  error?: string;
}

/** A failure that the protocol says to retry, perhaps after a wait that the server names. */
export class PassingError extends WarehouseError {
  constructor(
    message: string,
    readonly waitMs?: number,
  ) {
    super('connection', message);
  }
}

export function readPage(reply: Reply, settings: TrinoSettings): Page {
  if (reply.status !== 200) throw statusError(reply, settings);
  const { origin } = settings.server;
  if (reply.text === '') throw new PassingError(`Trino at ${origin} sent an empty reply.`);
  const fields = parseExactly(reply.text);
  if (typeof fields?.['id'] !== 'string') {
    throw new WarehouseError(
      'connection',
      `The reply from ${origin} is not Trino's. Check the host and port, and any proxy or sign-in page before it.`,
    );
  }
  const page = toPage(fields, settings);
  if (origin.startsWith('https:') && page.nextUri && !page.nextUri.startsWith('https:')) {
    throw new WarehouseError(
      'connection',
      `Trino at ${origin} asked to continue without TLS. Behind a load balancer it needs http-server.process-forwarded=true.`,
    );
  }
  return page;
}

export function malformedError(reason: string, { server }: TrinoSettings): WarehouseError {
  return new WarehouseError('connection', `Trino at ${server.origin} sent a malformed reply: ${reason}.`);
}

/** Keeps only the message of axios' error, which also holds the request with its credentials. */
export function networkError(error: unknown, { server }: TrinoSettings): WarehouseError {
  const { code = '' } = error as NodeJS.ErrnoException;
  const reason = messageOf(error).trim() || code;
  if (reason.startsWith('maxContentLength')) return tooLargeError();
  if (/^(?!ERR_SSL).*(?:CERT|UNABLE_TO_(?:GET|VERIFY))/.test(code)) {
    return new WarehouseError(
      'connection',
      `The certificate of ${server.origin} is not trusted (${reason}). In the profile, set \`cert\` to the CA's file, or to false to skip this check.`,
    );
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL')) {
    return new WarehouseError(
      'connection',
      `No TLS connection could be made to ${server.origin}. Check that this port serves https, and any client certificate.`,
    );
  }
  return new PassingError(`The connection to Trino at ${server.origin} failed: ${reason}`);
}

const RETRIED_STATUSES = [429, 502, 503, 504];
const LONGEST_EXPLANATION = 300;
/** An integer of this many digits may be past 2^53. */
const LONG_INTEGER = /[[,:]\s*-?\d{16,}\s*[,\]}]/;

type Fields = Record<string, unknown>;

const FIELD_CHECKS: Record<Exclude<keyof Page, 'id' | 'error'>, (value: unknown) => boolean> = {
  nextUri: (uri) => typeof uri === 'string' && /^https?:/i.test(uri) && URL.canParse(uri),
  columns: (columns) =>
    Array.isArray(columns) && columns.every((it) => textOf(it, 'type') && textOf(it, 'name') !== undefined),
  data: (rows) => Array.isArray(rows) && rows.every(Array.isArray),
  updateType: (type) => typeof type === 'string',
  stats: (stats) => textOf(stats, 'state') !== undefined,
};

/** A failure is reported whatever else the page holds. A field that is null is absent. */
function toPage(fields: Fields, settings: TrinoSettings): Page {
  const page: Fields = { id: fields['id'] };
  const { error, stats } = fields;
  if ((error ?? null) !== null || textOf(stats, 'state') === 'FAILED') {
    // `errorLocation` says the same as the start of the message, and is more often absent.
    const reason = textOf(error, 'message') || textOf(error, 'errorName') || textOf(fields, 'error');
    page['error'] = reason || 'The query failed, and Trino gave no reason.';
  }
  for (const [name, isValid] of Object.entries(FIELD_CHECKS)) {
    const value = fields[name] ?? null;
    if (value === null) continue;
    if (isValid(value)) page[name] = value;
    else if (!page['error']) throw malformedError(`\`${name}\` is not what the protocol defines`, settings);
  }
  return page as unknown as Page;
}

function textOf(object: unknown, key: string): string | undefined {
  const value = (object as Fields | null | undefined)?.[key];
  return typeof value === 'string' ? value : undefined;
}

function parseExactly(text: string): Fields | null | undefined {
  try {
    // The exact parser is several times slower, and few pages need it.
    return (LONG_INTEGER.test(text) ? parse(text, null, exactNumber) : JSON.parse(text)) as Fields | null;
  } catch {
    return undefined;
  }
}

function exactNumber(text: string): number | string {
  return isInteger(text) && !Number.isSafeInteger(Number(text)) ? text : Number(text);
}

function statusError(reply: Reply, settings: TrinoSettings): WarehouseError {
  const { origin } = settings.server;
  const status = `HTTP ${reply.status}${explanation(reply, settings)}`;
  if (reply.status === 401 || reply.status === 403) {
    return new WarehouseError(
      'authentication',
      `Trino at ${origin} refused the credentials (${status}). Check the profile's \`method\` and sign-in.`,
    );
  }
  if (reply.status === 407) {
    return new WarehouseError('authentication', `The proxy for ${origin} refused its credentials.`);
  }
  if (!RETRIED_STATUSES.includes(reply.status)) {
    return new WarehouseError('connection', `Trino at ${origin} answered ${status}.`);
  }
  const retryAfter = String(reply.headers['retry-after']);
  const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  const message = `Trino at ${origin} is busy or unavailable (${status}). Try again later.`;
  return new PassingError(message, waitMs > 0 ? waitMs : undefined);
}

/** A long text is left out, not cut: half of a secret would escape redaction. */
function explanation({ text }: Reply, { headers }: TrinoSettings): string {
  const body = text.trim();
  if (body === '' || body.startsWith('<') || body.length > LONGEST_EXPLANATION) return '';
  const encodedCredentials = headers['authorization']?.split(' ').at(-1);
  return `: ${encodedCredentials ? body.replaceAll(encodedCredentials, '*****') : body}`;
}
