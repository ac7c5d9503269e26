import { expect } from 'vitest';
import { listedFunctions } from '../../server/analysis/warehouseFunctions';
import { functionCallAt, functionsAt, overloadLabel } from '../../server/ide/sqlFunctions';
import { dbtPath } from '.';
import { openForTyping } from './language';

/** Types calls of `lpad` and `round` in a project on a real warehouse. `signature` is one of `lpad`'s. */
export async function expectFunctions(target: object, signature: string): Promise<void> {
  const profile = JSON.stringify({ shop: { target: 'dev', outputs: { dev: target } } });
  const { ask, session } = await openForTyping(`//- profiles.yml\n${profile}\n//- models/a.sql\n`, {
    settings: { dbtPath: dbtPath() },
    trusted: true,
  });
  const { analysis } = session;
  const offered = (text: string) =>
    ask(
      'models/a.sql',
      text,
      (cursor) => functionsAt(analysis, cursor)?.choices.map(({ snippet }) => snippet) ?? [],
    );
  const call = (text: string) => ask('models/a.sql', text, (cursor) => functionCallAt(analysis, cursor));
  await listedFunctions(analysis);
  session.noteBuilt();

  expect(await offered('select {{ 1 }} + l$0')).toEqual(expect.arrayContaining(['lpad($1)', 'lower($1)']));
  expect(await offered('select 1 where pi$0')).toContain('pi()');
  for (const text of [
    'select t.l$0',
    'select 1 l$0',
    'select * from l$0',
    "select 'l$0'",
    '{{ l$0 }}',
    'select {# , l$0 #}',
  ])
    expect(await offered(text), text).toEqual([]);
  const { overloads, index } = await call("select lpad({{ var('a', 1) }}, round(1, 2), ($0");
  expect(overloads.map(overloadLabel)).toContain(signature);
  expect(index).toBe(2);
  expect(await call("select lpad('a', 1, 'b') $0")).toBeUndefined();
}
