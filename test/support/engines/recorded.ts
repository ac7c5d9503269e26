import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Engine } from './targets';

export interface Rows {
  /** Each column's name and type. */
  columns: [string, string][];
  rows: unknown[][];
}

/** A query that is `RUNNING` goes on until it is cancelled. */
export type Outcome = Rows | Error | 'RUNNING' | 'CANCELLED';

/** A connection that runs no SQL. It notes what it is sent, and which tables and views that makes. */
export interface RecordedEngine extends Engine {
  recording: Recording;
}

export class Recording {
  /** Each statement, and each call of an API that writes as `ACTION name`, in order. */
  readonly sent: string[] = [];
  /** The SQL that made each table or view, by its last name. Every one has the columns `id` and `name`. */
  readonly relations = new Map<string, { kind: string; sql: string }>();
  /** What a test has set as the answer to the statements that match. */
  readonly answers = new Map<RegExp, Outcome | ((script: string) => Outcome)>();
  rowsFetched = 0;

  receive(script: string): Outcome | undefined {
    const sql = script.replace(/\/\*[^]*?\*\/|--.*/g, '').trim();
    this.sent.push(sql);
    const pattern =
      /^(create|drop|alter)\s[a-z\s]*?\b(table|view)\s+(?:if (?:not )?exists\s+)?([^\s(]+)(?:\s+rename to\s+(\S+))?/i;
    const [, verb = '', kind = '', name = '', newName] = pattern.exec(sql) ?? [];
    const known = this.relations.get(lastName(name));
    if (/create/i.test(verb)) this.relations.set(lastName(name), { kind: kind.toLowerCase(), sql });
    if (/drop/i.test(verb) || newName) this.relations.delete(lastName(name));
    if (newName && known) this.relations.set(lastName(newName), known);
    const answer = [...this.answers].find(([question]) => question.test(sql))?.[1];
    return typeof answer === 'function' ? answer(script) : answer;
  }
}

export function lastName(name: string): string {
  return name.split('.').at(-1)!.replace(/["`]/g, '');
}

/** Serves on loopback. `answer` gives a status and a body. */
export async function serveRecorded(
  answer: (request: IncomingMessage, body: string) => [number, string | object],
) {
  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, await text(request));
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = async () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop };
}
