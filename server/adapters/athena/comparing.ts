import { type Comparing, whenSame } from '../comparing';
import { comparing as ofTrino } from '../trino/comparing';

export const comparing: Comparing = {
  ...ofTrino,
  // Athena names a nested type without its fields.
  text: (value, column) =>
    column.kind === 'nested' ? `json_format(cast(${value} as json))` : ofTrino.text(value, column),
  readingBoth: whenSame('region_name', 'aws_profile_name', 'aws_access_key_id'),
};
