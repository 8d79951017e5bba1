import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';

const SOURCE = 'examples/failing-test/src/paginate.js';

const runDemo = (root, env) =>
  spawnSync(process.execPath, [join(root, 'examples/demo.mjs')], { env, encoding: 'utf8', timeout: 50_000 });

const contents = (folder) =>
  readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => [name, statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'utf8')]);

test('the demo says that it is scripted, and shows the failure, the steps and the pass', async () => {
  const p = await project();
  const { status, stdout, stderr } = runDemo(ROOT, p.cleanEnv);
  const [label, before, agent, after] = stdout.split(/^== /m);

  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(label).toMatch(/^SCRIPTED/);
  expect(before).toMatch(/pass 1\n.*fail 1\n/);
  expect(agent.match(/(?<=^· )\w+/gm)).toEqual(['Bash', 'Grep', 'Read', 'Edit', 'Bash']);
  expect(agent.match(/failed:/g)).toHaveLength(1);
  expect(agent).toContain('the tests pass');
  expect(after).toMatch(/pass 2\n.*fail 0\n/);
});

test("the demo leaves the example untouched, ignores the user's settings and cleans up", async () => {
  const p = await project({ files: { '~/.harness-code/config.json': 'not JSON' } });
  const folders = [join(ROOT, 'examples'), p.home, p.cleanEnv.TMPDIR];
  const before = folders.map(contents);

  expect(runDemo(ROOT, { ...p.cleanEnv, HARNESS_PROVIDER: 'no-such-provider' }).status).toBe(0);
  expect(folders.map(contents)).toEqual(before);
});

test.each([
  ['the repair is not enough', 'items.length', '(items.length - 2)', 'the tests still fail'],
  ['there is no bug', 'Math.floor', 'Math.ceil', 'nothing to repair'],
])('the demo fails when %s', async (_, from, to, reason) => {
  const p = await project();
  cpSync(join(ROOT, 'examples'), p.path('examples'), { recursive: true });
  for (const name of ['dist', 'tests']) symlinkSync(join(ROOT, name), p.path(name));
  p.write(SOURCE, p.read(SOURCE).replace(from, to));
  const { status, stdout, stderr } = runDemo(p.cwd, p.cleanEnv);

  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(reason) });
  expect(stdout).not.toMatch(/the tests pass|pass now/);
});
