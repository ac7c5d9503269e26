import type { Ajv } from 'ajv';

export function loadAjv(): typeof Ajv;
