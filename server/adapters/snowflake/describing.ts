import { DESCRIBING, type Describing } from '../describing';

export const describing: Describing = {
  ...DESCRIBING,
  blamesQuery: (message, hasPosition) => hasPosition || message.includes('SQL compilation error'),
};
