import { parse, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isInside, replaceFile } from './files';

test('a file is inside the root of its drive', () => {
  const { root } = parse(process.cwd());
  expect(isInside(join(root, 'a.sql'), root)).toBe(true);
  expect(isInside(join(root, 'ab'), join(root, 'a'))).toBe(false);
});

test('replacing a file waits for a reader to close it, and gives up on another fault', async () => {
  const failure = (code: string) => Object.assign(new Error(code), { code });
  const move = vi.fn().mockRejectedValueOnce(failure('EPERM')).mockResolvedValueOnce(undefined);
  await replaceFile('draft', 'file', move);
  expect(move).toHaveBeenCalledTimes(2);
  await expect(replaceFile('draft', 'file', move.mockRejectedValueOnce(failure('ENOSPC')))).rejects.toThrow(
    'ENOSPC',
  );
});
