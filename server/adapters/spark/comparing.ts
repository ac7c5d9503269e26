import { COMPARING, type Comparing } from '../comparing';

export const comparing: Comparing = {
  ...COMPARING,
  text(value, { kind }) {
    if (kind === 'nested') return `to_json(${value})`;
    return kind === 'binary' ? `hex(${value})` : `cast(${value} as string)`;
  },
  doubleType: 'double',
};
