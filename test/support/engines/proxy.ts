import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { Engine } from './targets';

export interface Exchange {
  path: string;
  body: string;
}

export interface ProxiedEngine extends Engine {
  requests: Exchange[];
  /** Delays or changes the replies, to do what the service does and its emulator does not. */
  alterations: ((request: Exchange, reply: string) => string | undefined | Promise<string | undefined>)[];
}

/** Puts a proxy that notes each request in front of an emulator. */
export async function behindProxy({ target, env }: Engine): Promise<ProxiedEngine> {
  const origin = target.api_endpoint ?? `http://127.0.0.1:${target.port}`;
  const server = createServer(async (request, response) => {
    const { url: path = '', method, headers } = request;
    const sent = await buffer(request);
    const body = String(headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent);
    engine.requests.push({ path, body });
    const answer = await fetch(`${origin}${path}`, {
      method,
      body: body || undefined,
      headers: { authorization: headers.authorization ?? '', 'content-type': 'application/json' },
    });
    let reply = await answer.text();
    for (const alter of engine.alterations) reply = (await alter({ path, body }, reply)) ?? reply;
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const engine: ProxiedEngine = {
    target: { ...target, ...(target.api_endpoint ? { api_endpoint: `http://127.0.0.1:${port}` } : { port }) },
    env,
    requests: [],
    alterations: [],
    stop: async () => server.close().closeAllConnections(),
  };
  return engine;
}
