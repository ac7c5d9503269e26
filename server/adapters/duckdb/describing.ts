import { DESCRIBING, type Describing } from '../describing';

export const describing: Describing = {
  ...DESCRIBING,
  around: ['describe select * from (\n', '\n)'],
  answersIn: 'rows',
  contractType: (type) => type,
  blamesQuery: (message) =>
    /^(?:Parser|Syntax|Binder|Catalog|Conversion|Not implemented|Mismatch Type|Invalid type) Error/i.test(
      message,
    ),
};
