// Each request of the editor, to the built language server, at names spread over a project.
// The file is edited before every request, so no answer about it is already known.
import { callCommand } from '../../server/cli/call';
import type { Call } from '../../server/cli/command';
import { symbolsOf } from '../../server/analysis/symbols';
import { lineIndex } from '../../server/lsp/convert';
import type { Project } from '../../server/project';
import { copyProject, dbtPath } from '../support';
import { close, settle, startServer } from './support/editing';
import { milliseconds, percentile, residentMegabytes, rounded } from './support/measure';

const TARGET_MS = 30;
const PLACES = 200;
const AT_POSITION = 'completion signatureHelp hover definition implementation documentHighlight'.split(' ');

const root = process.argv[2] ?? copyProject('examples/shop');
const flags = { 'project-dir': root, dbt: dbtPath(), offline: true };
process.exitCode = await callCommand({ usage: '', run: measure }, flags, []);

async function measure({ session: { project } }: Call): Promise<number> {
  const places = placesIn(project);
  const server = await startServer(root);
  await settle(server, project.nodes().find(({ resourceType }) => resourceType === 'model')!.file);
  const times = new Map<string, number[]>();
  let edits = 0;
  for (const { file, name, offset } of places) {
    const text = project.files.read(file)!;
    const textDocument = { uri: server.uri(file) };
    const at = { textDocument, position: lineIndex(text).positionAt(offset) };
    const ask = async (method: string, params: object): Promise<unknown> => {
      await server.edit(file, `${text}\n${file.endsWith('.sql') ? '--' : '#'} ${edits++}`);
      let answer: unknown;
      const elapsed = await milliseconds(async () => {
        answer = await server.connection.sendRequest(method, params);
      });
      times.set(method, [...(times.get(method) ?? []), elapsed]);
      return answer;
    };
    await server.open(file);
    for (const method of AT_POSITION) await ask(`textDocument/${method}`, at);
    await ask('textDocument/references', { ...at, context: { includeDeclaration: true } });
    const [item] = ((await ask('textDocument/prepareCallHierarchy', at)) ?? []) as object[];
    for (const method of item ? ['incomingCalls', 'outgoingCalls'] : [])
      await ask(`callHierarchy/${method}`, { item });
    for (const method of ['documentSymbol', 'foldingRange'])
      await ask(`textDocument/${method}`, { textDocument });
    await ask('workspace/symbol', { query: name.slice(0, 6) });
    await close(server, file);
  }
  const megabytes = await residentMegabytes(server.child.pid!);
  await server.disconnect();

  console.log(`Milliseconds from request to answer. The target for p95 is ${TARGET_MS}.`);
  const row = (all: number[]) => ({
    requests: all.length,
    p50: rounded(percentile(all, 50)),
    p95: rounded(percentile(all, 95)),
    max: rounded(Math.max(...all)),
  });
  console.table(Object.fromEntries([...times].map(([method, all]) => [method, row(all)])));
  console.log(`The server then held ${Math.round(megabytes)} MB.`);
  return 0;
}

function placesIn(project: Project): { file: string; name: string; offset: number }[] {
  const symbols = symbolsOf(project);
  const files = symbols
    .files(['root', 'installed'])
    .filter((file) => /\.(sql|yml)$/.test(file) && !file.endsWith('dbt_project.yml'));
  const places = [];
  for (let turn = 0; places.length < PLACES && turn < 10 * PLACES; turn++) {
    // Steps by primes, to cover the files and their names evenly and alike on every run.
    const file = files[(turn * 7919) % files.length]!;
    const occurrences = symbols.occurrencesIn(file);
    const occurrence = occurrences[(turn * 31) % occurrences.length];
    if (occurrence) places.push({ file, name: occurrence.name, offset: occurrence.span.end });
  }
  return places;
}
