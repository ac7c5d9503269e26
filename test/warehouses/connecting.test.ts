import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Json } from '../../server/project';
import { targetOf } from '../support/engines';
import { failureOf, installation, openForTest, warehouseOptions } from '../support/warehouse';

test('a server that never answers is given up, even after a cancel', async () => {
  const sockets: Socket[] = [];
  const server = createServer((socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  const onConnectionFailure = vi.fn<() => void>();
  const target = targetOf('clickhouse', { port }) as Record<string, Json>;
  const overrides = { dbt: installation('warehouses'), connectSeconds: 3, onConnectionFailure };
  const warehouse = openForTest(warehouseOptions('clickhouse', target, overrides));

  const controller = new AbortController();
  const cancelled = failureOf(warehouse.query('select 1', { signal: controller.signal }));
  await once(server, 'connection');
  controller.abort();
  expect((await cancelled).kind).toBe('cancelled');
  expect(await failureOf(warehouse.query('select 2'))).toMatchObject({
    kind: 'connection',
    message: expect.stringMatching(/^ClickHouse did not connect in 3 seconds\. Check the address/),
  });
  expect(onConnectionFailure).toHaveBeenCalled();
});
