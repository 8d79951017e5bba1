import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BYPASS, call, until } from '../../support/project.ts';
import { open } from '../open.ts';
import { kernelProject, py } from './support.ts';

const isMain = ({ turns }) => turns[0].text.endsWith('go');
const taskOf = ({ turns }) => /task \w+/.exec(turns[0].text)[0];

/** The main session follows `main`, and `child` answers for every subagent. */
function route(p, main, child) {
  p.model.add(...Array(100).fill((request) => (isMain(request) ? (main.shift() ?? 'Over.') : child(request))));
}

async function run(p, main, child, args = []) {
  route(p, main, child);
  const { status, stderr } = await p.run(['-p', 'go', BYPASS, ...args]);
  expect(status, stderr).toBe(0);
  return p.results();
}

test('handles come at once, eight subagents run at a time, and one failure leaves the other answers', async (context) => {
  const p = await kernelProject(context);
  let arrived = 0;
  const child = async (request) => {
    arrived += 1;
    await until(() => p.exists('release'));
    return taskOf(request) === 'task 3'
      ? { status: 400, body: { error: { message: 'No.' } } }
      : `["${taskOf(request)}"]`;
  };
  const main = [
    py('import json\nhandles = [rlm(f"task {n}") for n in range(20)]\nrlm_wait(handles, timeout=0)'),
    py('import os, time\nwhile not os.path.exists("release"): time.sleep(0.02)\nanswers = rlm_wait(handles)'),
    py('[json.loads(a)[0][5:] if isinstance(a, str) else type(a).__name__ for a in answers][:5], len(answers)'),
    py('rlm_wait(handles[3])'),
  ];
  const running = run(p, main, child);
  await until(() => main.length === 2 && arrived >= 8);
  expect(arrived).toBe(8);
  p.write('release', '');
  const results = await running;
  expect(results[0]).toContain('TimeoutError');
  expect(results[2]).toBe("(['0', '1', '2', 'RlmError', '4'], 20)");
  expect(results[3]).toMatch(/RlmError: .*No\./);
});

test('a subagent has a kernel of its own, and nests only as deep as the user allows', async (context) => {
  const p = await kernelProject(context, { settings: { checkpoints: { enabled: true } } });
  const child = (request) =>
    taskOf(request) === 'task inner'
      ? 'from below'
      : (request.result ?? py('print("x" in globals())\nrlm_wait(rlm("task inner"))'));
  const main = [py('x = 1\nprint(rlm_wait(rlm("task outer")))')];
  expect((await run(p, main, child))[0]).toMatch(/^False.*limit on nested subagents, 1, is reached/s);

  expect((await p.run(['-c', '-p', '/rlm-max-depth 4'])).stderr).toContain('from 0 to 3');
  await p.run(['-c', '-p', '/rlm-max-depth 2']);
  main.push(py('print(rlm_wait(rlm("task outer")))'));
  expect((await run(p, main, child, ['-c'])).at(-1)).toMatch(/^False\n'from below'/);
});

test("a rule about an agent's type holds in code, and waiting for one does not use up the timeout", async (context) => {
  const p = await kernelProject(context);
  const main = [
    py('rlm_wait(rlm("task a", subagent_type="explore"))'),
    py('rlm_wait(rlm("task b"))', { timeout: 1500 }),
  ];
  const results = await run(p, main, () => sleep(2000, 'slow'), ['--disallowedTools', 'Agent(explore)']);
  expect(results).toEqual([expect.stringContaining('Agent(explore) denies it'), "'slow'"]);
});

test('a turn does not end with subagents at work', async (context) => {
  const p = await kernelProject(context);
  const main = [py('rlm("task a")'), 'Too soon.', py('rlm_wait()')];
  const child = async (request) => {
    await until(() => main.length === 1);
    return request.result ? 'late' : call('Glob', { pattern: '*' });
  };
  expect((await run(p, main, child)).at(-1)).toBe("['late']");
});

test('an interrupt stops the subagents, and starts none of those that wait', async (context) => {
  const p = await kernelProject(context);
  let arrived = 0;
  const main = [py('handles = [rlm(f"task {n}") for n in range(12)]\nopen("waiting", "w").close()\nrlm_wait()')];
  route(p, main, () => ++arrived && { text: 'never', breakAfter: 1, by: 'hang' });
  const session = await open(p, { readSettingsFiles: true, permissionMode: 'bypassPermissions' });
  const turn = session.prompt('go');
  await until(() => arrived === 8 && p.exists('waiting'));
  session.interrupt();
  expect((await turn).reason).toBe('interrupted');
  main.push(py('sum(isinstance(a, RlmError) for a in rlm_wait(handles))'));
  await session.prompt('count');
  expect([p.results().at(-1), arrived]).toEqual(['12', 8]);
});
