import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { layerViolations } from './layers';
import { repository } from './toolchain/paths';

const root = join(repository, 'server');
const sources = readdirSync(root, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
  .map((file) => [file.replaceAll('\\', '/'), readFileSync(join(root, file), 'utf8')] as const);
const violations = layerViolations(new Map(sources));
for (const violation of violations) console.error(violation);
process.exit(violations.length > 0 ? 1 : 0);
