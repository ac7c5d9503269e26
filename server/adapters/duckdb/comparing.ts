import { normalize } from 'node:path';
import { COMPARING, type Comparing } from '../comparing';

export const comparing: Comparing = {
  ...COMPARING,
  // JSON tells a nested NULL from the text 'NULL' in every version, but it rounds decimals.
  text: (value, { kind, type }) =>
    `cast(${kind === 'nested' && !/decimal|hugeint/i.test(type) ? `to_json(${value})` : value} as varchar)`,
  readingBoth(own, other) {
    const [ownPath, path] = [own, other].map((target) => String(target.path ?? ':memory:'));
    if (normalize(ownPath!) === normalize(path!)) return own;
    // The other file keeps its database's name, which its views use.
    if (own.database === other.database) return undefined;
    const attached = Array.isArray(own.attach) ? own.attach : [];
    if (attached.some((each) => (each as { path?: string } | null)?.path === path)) return own;
    return { ...own, attach: [...attached, { path: path!, alias: other.database ?? null, read_only: true }] };
  },
};
