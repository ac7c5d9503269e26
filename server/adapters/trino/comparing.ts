import { COMPARING, type Comparing } from '../comparing';
import { valueText } from './fingerprint';

/** Trino casts none of these to JSON, nor a map whose keys are nested or dates. */
const NOT_IN_JSON =
  /\b(?:varbinary|char|time|timestamp|interval|uuid|ipaddress)\b|map\((?:array|map|row|date|json)/i;

export const comparing: Comparing = {
  ...COMPARING,
  text(value, { kind, type }) {
    if (kind === 'nested' && !NOT_IN_JSON.test(type)) return `json_format(cast(${value} as json))`;
    // A float is compared as text only with a column that has become text.
    return kind === 'float' ? `cast(${value} as varchar)` : valueText(value, type, 0);
  },
};
