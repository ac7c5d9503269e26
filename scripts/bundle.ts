import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { build, type BuildOptions, type Metafile } from 'esbuild';
import { repository } from './toolchain/paths';

const LANGUAGE_CLIENT = 'vscode-languageclient/node';

/** Writes dist/: the extension, the server with the command line, and the webviews. Says what each file holds. */
export async function bundle({ minify = true, dist = join(repository, 'dist') } = {}): Promise<
  Metafile['outputs']
> {
  rmSync(dist, { recursive: true, force: true });
  const common: BuildOptions = {
    absWorkingDir: repository,
    bundle: true,
    outdir: dist,
    // Names stay, so that a user's stack trace means something.
    minifyWhitespace: minify,
    minifySyntax: minify,
    sourcemap: !minify,
    logLevel: 'warning',
  };
  const results = await Promise.all(
    [extension(), server(), webviews(dist)].map((part) => build({ ...common, ...part, metafile: true })),
  );

  // The SQL parser looks for this beside the file that it is bundled into.
  const wasm = createRequire(import.meta.url).resolve('@polyglot-sql/sdk/polyglot_sql.wasm');
  copyFileSync(wasm, join(dist, basename(wasm)));
  makeExecutable(join(dist, 'cli.js'));
  return Object.assign({}, ...results.map(({ metafile }) => metafile.outputs));
}

/** The language client is most of the code, and has a file of its own so that activation need not read it. */
function extension(): BuildOptions {
  return {
    entryPoints: { extension: 'client/extension.ts', languageClient: LANGUAGE_CLIENT },
    platform: 'node',
    target: 'node20',
    // The oldest VS Code that we support loads only CommonJS.
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    external: ['vscode'],
    supported: { 'dynamic-import': false },
    plugins: [
      {
        name: 'language-client',
        setup: (builder) =>
          builder.onResolve({ filter: new RegExp(`^${LANGUAGE_CLIENT}$`) }, ({ kind }) =>
            kind === 'entry-point' ? undefined : { path: './languageClient.cjs', external: true },
          ),
      },
    ],
  };
}

/** Splitting lets the entries share their code, and keeps each `await import()` in a file read on first use. */
function server(): BuildOptions {
  const workers = filesIn('server').filter((file) => file.endsWith('.worker.ts'));
  return {
    entryPoints: {
      server: 'server/lsp/main.ts',
      cli: 'server/cli/main.ts',
      ...Object.fromEntries(workers.map((file) => [basename(file, '.ts'), file])),
    },
    platform: 'node',
    target: 'node20',
    format: 'esm',
    splitting: true,
    define: { HEADWATER_BUILD: JSON.stringify(buildId()) },
    loader: { '.py': 'text' },
    // nunjucks' optional file watcher, which we never use.
    external: ['chokidar'],
    // Bundled CommonJS libraries call `require` for Node's own modules.
    banner: {
      js: `import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);`,
    },
  };
}

/** Tells one build from another in the disk cache, as the version number does not between releases. */
function buildId(): string {
  // Stored findings hold translated titles.
  const sources = [...filesIn('server'), ...filesIn('l10n')].filter((file) =>
    /(?<!\.test)\.(ts|py|c?js|json)$/.test(file),
  );
  const hash = createHash('sha256');
  for (const file of [...sources.sort(), join(repository, 'package-lock.json')])
    hash.update(readFileSync(file));
  return hash.digest('hex');
}

function webviews(dist: string): BuildOptions {
  const mains = filesIn('webview').filter((file) => basename(file) === 'main.ts');
  return {
    entryPoints: Object.fromEntries(mains.map((file) => [basename(dirname(file)), file])),
    outdir: join(dist, 'webview'),
    target: 'chrome122',
    format: 'iife',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  };
}

function makeExecutable(file: string): void {
  const code = readFileSync(file, 'utf8');
  if (!code.startsWith('#!')) writeFileSync(file, `#!/usr/bin/env node\n${code}`);
  chmodSync(file, 0o755);
}

function filesIn(folder: string): string[] {
  const root = join(repository, folder);
  return readdirSync(root, { recursive: true, encoding: 'utf8' }).map((file) => join(root, file));
}
