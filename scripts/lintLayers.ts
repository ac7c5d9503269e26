import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADAPTERS } from '../server/adapters';
import { adapterNameViolations, layerViolations } from './layers';
import { repository } from './toolchain/paths';

function sourcesIn(folder: string, prefix = ''): [string, string][] {
  const root = join(repository, folder);
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
    .map((file) => [prefix + file.replaceAll('\\', '/'), readFileSync(join(root, file), 'utf8')]);
}

const product = ['server', 'client', 'webview'].flatMap((folder) => sourcesIn(folder, `${folder}/`));
const types = ADAPTERS.map(({ type }) => type);
const violations = [
  ...layerViolations(new Map(sourcesIn('server'))),
  ...adapterNameViolations(new Map(product), types),
];
for (const violation of violations) console.error(violation);
process.exit(violations.length > 0 ? 1 : 0);
