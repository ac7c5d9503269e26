import { COMPARING, type Comparing } from '../comparing';

export const comparing: Comparing = {
  ...COMPARING,
  // A cast to a bare varchar may cut a value at 256 bytes.
  text: (value, { type }) =>
    /^super$/i.test(type) ? `json_serialize(${value})` : `cast(${value} as varchar(65535))`,
};
