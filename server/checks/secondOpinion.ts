/** An error that a check without the warehouse has found in one file. */
export interface Mark {
  line: number;
  code: unknown;
}

/** Whether the warehouse's finding says again what one of these says. They are kept, as they may have a fix. */
export function isRepeat({ line, code }: Mark, errors: readonly Mark[]): boolean {
  return errors.some((error) => error.line === line || (error.code === code && code === 'contract-mismatch'));
}
