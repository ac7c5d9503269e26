import { expect, test } from 'vitest';
import { MODULES, Run, Template } from '../jinja';
import { define } from '../project';
import { TooSlow, withinBudget } from './scheduler';

/** Stands for a wait on a busy machine, during which the process's other threads use the processor. */
const stall = define('stall(milliseconds)', (milliseconds) => {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < Number(milliseconds) * 1000) 'a'.repeat(10_000).split('');
  return '';
});

function render(source: string) {
  const lookup = (name: string) => ({ stall, modules: MODULES })[name];
  return withinBudget(100, () => new Template(source, 'model.sql').render({ lookup }, new Run()));
}

test('a small render is not given up because it was held up', () => {
  expect(
    render('{% for i in range(6) %}{{ stall(40) }}{% for j in range(50) %}{% endfor %}{% endfor %}1'),
  ).toBe('1');
});

test.each([
  '{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}',
  '{% for i in range(99999) %}{{ stall(2) }}{% endfor %}',
  "{% for i in range(99999) %}{{ modules.re.match('(a+)+$', 'a' * 21 ~ 'b') }}{% endfor %}",
])('%s is given up', (source) => expect(() => render(source)).toThrow(TooSlow));
