import type { Analysis } from '../../../analysis';
import { errorAt, type Project, type Span } from '../../../project';
import type { Finding } from '../../types';
import { askPython } from './askPython';
import script from './python/python_models.py';

/** Python models that dbt cannot read, enabled or not. dbt's own Python parses them, as syntax differs by version. */
export async function pythonModelFindings(analysis: Analysis): Promise<Finding[]> {
  const models = pythonModelsOf(analysis.project);
  if (models.length === 0) return [];
  const sources = models.map(({ text }) => text.trim());
  const answer = await askPython<{ line: number; message: string }[][]>(analysis, script, sources);
  return models.flatMap(({ file, text }, index) =>
    (answer?.[index] ?? []).map(({ line, message }) => {
      return errorAt(spanOfLine(file, text, line), 'invalid-python-model', message);
    }),
  );
}

function pythonModelsOf({ indexes: { nodes }, files }: Project): { file: string; text: string }[] {
  return nodes
    .partKeys()
    .flatMap((key) => (/\.py$/i.test(key) && nodes.origin.get(key)) || [])
    .flatMap(({ kind, file }) => (kind === 'model' ? { file, text: files.read(file) ?? '' } : []));
}

/** Lines count from the first that is not blank, as dbt trims the file. */
function spanOfLine(file: string, text: string, line: number): Span {
  const lines = text.trim().split('\n');
  const before = lines.slice(0, Math.min(line, lines.length) - 1);
  const own = lines[before.length] ?? '';
  const end = text.length - text.trimStart().length + [...before, own.trimEnd()].join('\n').length;
  return { file, start: end - own.trim().length, end };
}
