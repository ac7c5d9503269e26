import { type Comparing, whenSame } from '../comparing';

export const comparing: Comparing = {
  text(value, { kind }) {
    const isPlain = !['nested', 'json', 'binary', 'other'].includes(kind);
    return isPlain ? `cast(${value} as string)` : `if(${value} is null, null, to_json_string(${value}))`;
  },
  doubleType: 'float64',
  hasStrictTypes: true,
  // A table's name holds its project.
  readingBoth: whenSame(),
};
