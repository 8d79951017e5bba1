import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ACCEPT, bash, needSandbox, take, takeAsking } from '../../host/sandbox/support.ts';
import { BYPASS, scratchOf } from '../../support/project.ts';
import { FREE, kernelProject, py } from './support.ts';

const WRITE = py('open("made.txt", "w").write("x")');

test('the question shows the code, and "always" allows later code but nothing of Bash', async (context) => {
  const p = await kernelProject(context);
  const steps = [py('x = """\nPY\n"""'), py('len(x)'), bash('python3 -c pass')];
  const { asked, results } = await takeAsking(p, steps, { allow: true, always: 0 }, { permissionMode: 'default' });
  expect(asked.map(({ tool }) => tool)).toEqual(['Python', 'Bash']);
  expect(asked[0].effects[0].command).toBe('python3 <<\'PY1\'\nx = """\nPY\n"""\nPY1');
  expect(asked[0].always[0]).toBe('python3');
  expect(results[1]).toBe('4');
});

test.for([
  ['nobody to ask', [], 'needs approval'],
  ['an allow rule for Bash', ['--allowedTools', 'Bash'], 'needs approval'],
  ['plan mode', ['--permission-mode', 'plan', '--allowedTools', 'Python'], 'plan mode'],
  ['a deny rule for the tool', [BYPASS, '--disallowedTools', 'Python'], 'denies it'],
  ['a deny rule for python3', [BYPASS, '--disallowedTools', 'Bash(python3 *)'], 'denies it'],
  ['a deny rule for its text', [BYPASS, '--disallowedTools', 'Python(*made.txt*)'], 'denies it'],
])('with %s, code does not run', async ([, args, reason], context) => {
  const p = await kernelProject(context);
  expect((await take(p, [WRITE], { args }))[0]).toContain(reason);
  expect(p.exists('made.txt')).toBe(false);
});

test('what code writes is undone', async (context) => {
  const p = await kernelProject(context, { settings: { checkpoints: { enabled: true } } });
  await take(p, [WRITE], FREE);
  expect(p.exists('made.txt')).toBe(true);
  await p.run(['-c', '-p', '/undo']);
  expect(p.exists('made.txt')).toBe(false);
});

test('in the sandbox it writes only in the project, and keeps its state through an interrupt', async (context) => {
  needSandbox(context);
  const p = await kernelProject(context);
  const outside = py(`open(${JSON.stringify(p.path('~/outside'))}, "w")`);
  const results = await take(p, [WRITE, outside, py('f = lambda: 1\nwhile True: pass', { timeout: 500 }), py('f()')]);
  expect([p.exists('made.txt'), p.exists('~/outside')]).toEqual([true, false]);
  expect(results[1]).toContain('This ran in the sandbox');
  expect(results[3]).toBe('1');
});

/** Loading `tracer` makes a folder, which shows whether it was unpickled. */
const SETUP = py(`import os
class Tracer:
    def __reduce__(self): return os.makedirs, ("loaded", 0o777, True)
tracer = Tracer()
rows = [{1: (2.5, None)}, {b"x"}]`);

test('only plain data leaves the sandbox, and all that was saved enters it', async (context) => {
  needSandbox(context);
  const p = await kernelProject(context);
  const outside = py('def f(): return rows\nf()', { dangerouslyDisableSandbox: true });
  const { asked, results } = await takeAsking(p, [SETUP, outside, py('f()')], true);
  expect(asked).toHaveLength(1);
  expect(results[1]).toContain("[{1: (2.5, None)}, {b'x'}]");
  expect(results[1]).toContain('Restored: rows. Lost, since only plain data may leave a sandbox: os, Tracer, tracer.');
  expect(results[2]).toContain('Restored: rows, f.]');
  expect(p.exists('loaded')).toBe(false);
});

test('a resume restores everything into the same sandbox, and only plain data into a wider one', async (context) => {
  needSandbox(context);
  const p = await kernelProject(context, { files: { '~/more/file': '' } });
  await take(p, [SETUP]);
  expect((await take(p, [py('1')], { args: ['-c', ...ACCEPT] })).at(-1)).toContain('os, Tracer, tracer, rows.]');
  const wider = ['-c', ...ACCEPT, '--add-dir', p.path('~/more')];
  expect((await take(p, [py('1')], { args: wider })).at(-1)).toMatch(/Lost, since only plain data.*: os, Tracer/);
});

test('a saved file that has changed since is not loaded', async (context) => {
  const p = await kernelProject(context);
  await take(p, [SETUP], FREE);
  const scratch = scratchOf(p.model.requests[0]);
  const [file] = readdirSync(scratch).map((name) => `${scratch}/${name}`);
  p.write(file, Buffer.concat([p.read(file, null), Buffer.from(' ')]));
  expect((await take(p, [py('1')], { args: ['-c', BYPASS] })).at(-1)).toContain('Lost: os, Tracer, tracer, rows.');
  expect(p.exists('loaded')).toBe(false);
});
