import { expect, test } from 'vitest';
import { parsePythonDotenv } from '../../server/project/pythonDotenv';
import { pythonPath, runOrThrow, temporaryFolder } from '../support';

const PIECES = [
  'A',
  'B',
  'OUTER',
  '=',
  '=',
  ' ',
  '#',
  ' #',
  '"',
  "'",
  '\\',
  '\\n',
  '\n',
  '\n',
  '\r\n',
  'export ',
  '${A}',
  '${OUTER}',
  '${C:-d}',
  '${',
  '}',
  ':',
  '船',
  '\nA=',
  '\nB="',
  "\nB='",
];

const SCRIPT = `
import io, json, logging, os
from dotenv.main import DotEnv
logging.disable()
os.environ["OUTER"] = "outer"
read = lambda text: DotEnv(None, stream=io.StringIO(text, newline=None), override=False).dict()
texts = json.load(open("texts.json", encoding="utf-8"))
print(json.dumps([{name: value for name, value in read(text).items() if value is not None} for text in texts]))`;

test('a .env file is read as the python-dotenv of dbt 1.12 reads it', async () => {
  let seed = 1;
  const piece = () => PIECES[(seed = (seed * 48271) % 2147483647) % PIECES.length];
  const texts = Array.from(
    { length: 3000 },
    (_, index) => `A=${Array.from({ length: index % 14 }, piece).join('')}`,
  );
  const cwd = temporaryFolder({ 'texts.json': JSON.stringify(texts) });
  const expected = JSON.parse((await runOrThrow(pythonPath('dbt112'), ['-c', SCRIPT], { cwd })).stdout);
  expect(texts.map((text) => [text, parsePythonDotenv(text, { OUTER: 'outer' })])).toEqual(
    texts.map((text, index) => [text, expected[index]]),
  );
});
