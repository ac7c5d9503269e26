// An edit to the column lineage of one model, once its parents are known. The edit makes it parse again.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { callCommand } from '../../server/cli/call';
import type { Call } from '../../server/cli/command';
import { copyProject, dbtPath } from '../support';

const TARGET_MS = 100;
const LEAST_EDITS = 200;

const root = process.argv[2] ?? copyProject('examples/shop');
const flags = { 'project-dir': root, dbt: dbtPath(), offline: true };
process.exitCode = await callCommand({ usage: '', run: measure }, flags, []);

async function measure({ session }: Call): Promise<number> {
  const { project } = session;
  const columns = session.analysis.columns;
  const models = project.nodes().filter((node) => node.resourceType === 'model' && node.language === 'sql');
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const firstStartedAt = performance.now();
  const graph = columns.graph();
  for (const model of models) await graph.summary(model);
  console.log(`All ${models.length} models, from cold: ${Math.round(performance.now() - firstStartedAt)} ms`);
  console.log(`Longest that another request had to wait meanwhile: ${Math.round(delays.max / 1e6)} ms`);
  delays.disable();

  const wall: number[] = [];
  const processor: number[] = [];
  for (let round = 0; round * models.length < LEAST_EDITS && models.length > 0; round++) {
    for (const { file } of models) {
      const text = project.files.read(file);
      const [startedAt, usage] = [performance.now(), process.cpuUsage()];
      project.files.setBuffer(file, `${text}\n-- ${round}`);
      await columns.of(project.nodesInFile(file)[0]!);
      const { user, system } = process.cpuUsage(usage);
      wall.push(performance.now() - startedAt);
      processor.push((user + system) / 1000);
    }
  }
  console.table({ 'Edit to lineage, ms': summary(wall), 'The same in processor time': summary(processor) });
  return 0;
}

function summary(times: number[]): Record<string, number> {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): number => Number(sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1));
  return { edits: times.length, p50: at(0.5), p95: at(0.95), max: at(1), 'target p95': TARGET_MS };
}
