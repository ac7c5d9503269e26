import { COMPARING, type Comparing, whenSame } from '../comparing';

export const comparing: Comparing = {
  ...COMPARING,
  text: (value, column) =>
    ['json', 'nested'].includes(column.kind)
      ? `to_json(cast(${value} as variant))`
      : COMPARING.text(value, column),
  readingBoth: whenSame('account', 'host'),
};
