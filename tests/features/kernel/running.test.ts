import { expect, test } from 'vitest';
import { take } from '../../host/sandbox/support.ts';
import { BYPASS, isRunning, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { FREE, kernelProject, py } from './support.ts';

test('the tool is there only while /rlm is on, which a resume remembers', async (context) => {
  const p = await kernelProject(context, { settings: { rlm: {} } });
  expect((await take(p, [py('1')], FREE))[0]).toContain('There is no tool named Python');
  expect(p.model.requests[0].raw).not.toMatch(/Python|rlm/);
  await p.run(['-c', '-p', '/rlm']);
  expect((await take(p, [py('6 * 7')], { args: ['-c', BYPASS] })).at(-1)).toBe('42');
  await p.run(['-c', '-p', '/rlm']);
  expect((await take(p, [py('1')], { args: ['-c', BYPASS] })).at(-1)).toContain('There is no tool named Python');
});

test('variables last, and output comes in order before the last value', async (context) => {
  const files = { 'helper.py': 'NAME = "mine"', 'json.py': 'raise SystemExit', 'ast.py': 'raise SystemExit' };
  const p = await kernelProject(context, { files });
  const results = await take(
    p,
    [
      py('import os, sys, helper\r\nx = 20'),
      py('print("é中")\nos.system("echo two; cat")\nprint("three", file=sys.stderr)\nx + 1, helper.NAME'),
      py('def f():\n    return 1 / 0\nf()'),
      py('def ('),
      py('input()'),
      py('exit(3)'),
      py('for i in range(300_000): print("line", i)\nx'),
    ],
    FREE,
  );
  expect(results[1]).toBe("é中\ntwo\nthree\n(21, 'mine')");
  expect(results[2]).toMatch(/^Traceback.*\n {2}File "<call 3>", line 3.*return 1 \/ 0.*ZeroDivisionError/s);
  expect(results[3]).toContain('SyntaxError');
  expect(results.join()).not.toContain('harness_');
  expect(results[4]).toContain('EOFError');
  expect(results[5]).toContain('SystemExit: 3');
  expect(results[6]).toMatch(/^line 0.*left out.*line 299999\n20$/s);
  expect(results[6].length).toBeLessThan(20_000);
});

test.for([
  ['a loop', 'while True: pass'],
  ['a subprocess', 'import subprocess; subprocess.run(["sleep", "600"])'],
  ['a pattern that never ends', 'import re; re.match("(a+)+$", "a" * 80 + "b")'],
])('a timeout stops %s and keeps the state', async ([, code], context) => {
  const p = await kernelProject(context);
  const results = await take(
    p,
    [py('g = iter([1, 2]); f = lambda: next(g)'), py(code, { timeout: 500 }), py('f()')],
    FREE,
  );
  expect(results[1]).toContain('Stopped after 0.5s. The variables are kept.');
  expect(results[2]).toBe('1');
});

const SETUP = `import xml.dom.minidom, dataclasses
rows = {1: ("a", b"b")}
@dataclasses.dataclass
class Point:
    x: int
def double(n):
    return 2 * n
point = Point(4)
lazy = (n for n in rows)`;
const CHECK = py('rows, double(point.x), xml.dom.minidom.Node.TEXT_NODE');
const RESTORED =
  "({1: ('a', b'b')}, 8, 3)\n[This is a new kernel, in the project folder. Restored: xml, dataclasses, rows, Point, double, point. Lost: lazy.]";

test.for([
  [
    'a crash',
    'import os; print("last words"); os.kill(os.getpid(), 9)',
    /last words\n\[The kernel died \(Killed by SIGKILL/,
  ],
  ['code that will not stop', 'sum(range(10 ** 14))', /did not yield/],
])('after %s, what was saved is back and the rest is named', async ([, code, told], context) => {
  const results = await take(await kernelProject(context), [py(SETUP), py(code, { timeout: 1000 }), CHECK], FREE);
  expect(results[1]).toMatch(told);
  expect(results[2]).toBe(RESTORED);
});

test('a killed harness leaves no kernel running, and a resume restores it', async (context) => {
  const spin = 'import os; open("pid", "w").write(str(os.getpid())); sum(range(10 ** 14))';
  const p = await kernelProject(context, { script: [py(SETUP), py(spin)] });
  const { child, ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('pid') && p.read('pid'));
  child.kill('SIGKILL');
  await ended;
  await until(() => !isRunning(Number(p.read('pid'))));
  expect((await take(p, [CHECK], { args: ['-c', BYPASS] })).at(-1)).toBe(RESTORED);
});

test('output streams, and Esc stops the code but keeps its state', async (context) => {
  const script = [
    py('import time\nf = lambda: "still" + " here"\nprint("work" + "ing")\ntime.sleep(600)'),
    py('f()'),
    'Over.',
  ];
  const p = await kernelProject(context, { script, settings: { rlm: {} } });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('/rlm');
  await t.sees(/kernel is on[\s\S]*─\n.*\brlm\b/);
  t.say('go');
  await t.sees('│ working');
  t.type(KEYS.escape);
  await t.sees('Interrupted.');
  t.say('again');
  await t.sees(/'still here'[\s\S]*Over\./);
});

test('without python3, the user and the model are told how to get it', async (context) => {
  const p = await kernelProject(context);
  const env = { PATH: p.path('~/nothing') };
  expect((await p.run(['-p', '/rlm on'], { env })).stderr).toMatch(/needs python3.*Install it/);
  expect((await take(p, [py('1')], { ...FREE, env }))[0]).toMatch(/needs python3.*Install it/);
});
