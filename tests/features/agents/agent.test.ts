import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, until } from '../../support/project.ts';
import { open, textIn } from '../open.ts';
import { agent, bash, cast, HANG, held, write } from './support.ts';

test("a child's report comes back, and its work stays in a log of its own", async () => {
  const task = agent('CHILD', { target: 'src/a.ts', change: 'rename it', acceptance: 'tests pass' });
  const p = await cast({ TOP: [task, 'Over.'], CHILD: [bash('echo $((6*7))'), 'REPORT'] });
  const { stdout } = await p.run(['-p', 'TOP', '--output-format', 'json']);
  expect(p.asked.CHILD[0].said).toContain('Target: src/a.ts\n\nChange: rename it\n\nDone when: tests pass');
  expect(p.resultsOf('TOP')).toEqual(['REPORT\n[That was agent-1]']);
  expect(JSON.stringify(p.events(p.logs()[0].replace('.jsonl', '/agent-1.jsonl')))).toContain('"text":"42"');
  expect(JSON.parse(stdout).usage.output_tokens).toBe(40);
});

test("a general agent starts from its parent's prompt and tools, which the provider has cached", async () => {
  const p = await cast({ TOP: [agent('CHILD'), 'Over.'], CHILD: ['REPORT'] });
  await p.run(['-p', 'TOP']);
  const prefix = ({ system, tools }) => ({ system, tools });
  expect(prefix(p.asked.CHILD[0])).toEqual(prefix(p.asked.TOP[0]));
});

test('several calls run at once', async () => {
  const first = held('ONE');
  const second = () => first.open() ?? 'TWO';
  const p = await cast({ TOP: [[agent('FIRST'), agent('SECOND')], 'Over.'], FIRST: [first.step], SECOND: [second] });
  await p.run(['-p', 'TOP']);
  expect(p.resultsOf('TOP')).toEqual(['ONE\n[That was agent-1]', 'TWO\n[That was agent-2]']);
});

test.each([true, false])('an agent is resumed by its id, with its history (stored: %s)', async (persist) => {
  const p = await cast({
    TOP: [agent('CHILD'), agent('MORE', { resume: 'agent-1' }), agent('x', { resume: 'agent-9' }), 'Over.'],
    CHILD: ['FIRST-REPORT', 'SECOND-REPORT'],
  });
  await (await open(p, { persist })).prompt('TOP');
  expect(textIn(p.asked.CHILD[1])).toMatch(/FIRST-REPORT.*MORE/s);
  expect(p.resultsOf('TOP').slice(1)).toEqual([
    'SECOND-REPORT\n[That was agent-1]',
    'There is no agent "agent-9". The agents are agent-1.',
  ]);
});

test('after a crash the model is told which agent was cut off, and can resume it', async () => {
  const p = await cast({
    TOP: [agent('CHILD'), agent('go on', { resume: 'agent-1' }), 'Over.'],
    CHILD: [bash('echo EARLIER'), HANG, 'REPORT'],
  });
  const { child, ended } = p.start(['-p', 'TOP']);
  await until(() => p.asked.CHILD.length === 2);
  child.kill('SIGKILL');
  await ended;
  await p.run(['-c', '-p', 'again']);
  expect(p.asked.TOP[1].said).toMatch(/agent-1.*cut off/s);
  expect(p.resultsOf('CHILD')).toEqual(['EARLIER']);
  expect(p.resultsOf('TOP').at(-1)).toContain('REPORT');
});

test('at its deadline a child is stopped, may call nothing more, and writes what it has', async () => {
  const late = ({ turns }) =>
    !turns.some(({ text }) => text.includes('reached your limit'))
      ? HANG
      : turns.at(-1).role === 'tool'
        ? 'SO-FAR'
        : write('late');
  const p = await cast({ TOP: [agent('CHILD'), 'Over.'], CHILD: late });
  await p.run(['-p', 'TOP', BYPASS, '--settings', '{"agents":{"timeoutMinutes":0.005}}']);
  expect(p.resultsOf('TOP')[0]).toMatch(/^SO-FAR\n.*Stopped at its deadline.*resume "agent-1"/s);
  expect(p.exists('late')).toBe(false);
});

test("children spend their parent's budget", async () => {
  let count = 0;
  const p = await cast({ TOP: [agent('CHILD')], CHILD: () => bash(`echo ${++count}`) });
  const { status } = await p.run(['-p', 'TOP', '--max-turns', '4']);
  expect([status, p.model.requests.length]).toEqual([3, 4]);
});

test('a child that keeps failing in the same way is stopped, and its parent is told', async () => {
  const p = await cast({ TOP: [agent('CHILD'), 'Over.'], CHILD: () => call('Read', { file_path: 'absent' }) });
  await p.run(['-p', 'TOP']);
  expect(p.asked.CHILD).toHaveLength(5);
  expect(p.resultsOf('TOP')).toEqual([expect.stringContaining('failed 5 times')]);
});

test('a deny rule binds a child, by any spelling of the path and through the shell', async () => {
  const tries = [call('Read', { file_path: 'sub/../.env' }), bash('cat ./.env')];
  const p = await cast(
    { TOP: [agent('CHILD'), 'Over.'], CHILD: [tries, 'x'] },
    { files: { '.env': 'A', 'sub/a': '' } },
  );
  await p.run(['-p', 'TOP', BYPASS, '--disallowedTools', 'Read(.env)']);
  expect(p.resultsOf('CHILD')).toEqual(Array(2).fill(expect.stringMatching(/^Refused.*Read\(\.env\)/)));
});

test('depth and count are capped', async () => {
  const deeper = ({ result }) => result ?? agent('NESTED');
  const p = await cast({ TOP: [agent('NESTED'), agent('OTHER'), 'Over.'], NESTED: deeper });
  await p.run(['-p', 'TOP', '--settings', '{"agents":{"maxPerPrompt":4}}']);
  expect(p.resultsOf('TOP')).toEqual([
    expect.stringContaining('nested only 3 deep'),
    expect.stringContaining('4 agents have been'),
  ]);
});

test('an approval names the agent that asks', async () => {
  const asks = [];
  const p = await cast({ TOP: [agent('CHILD', { subagent_type: 'coder' }), 'Over.'], CHILD: [write('a'), 'REPORT'] });
  await (await open(p, { approve: (request) => asks.push(request.agent) < 0 })).prompt('TOP');
  expect([asks, p.exists('a')]).toEqual([['coder: look'], false]);
  expect(p.resultsOf('TOP')[0]).toContain('the user declined');
});

test("what a child has left running ends with it, and /undo takes back a child's edits", async () => {
  const server = call('Bash', { command: 'echo $$ > pid; exec sleep 100', run_in_background: true });
  const p = await cast({
    TOP: [agent('CHILD'), 'Over.'],
    CHILD: [write('made'), server, bash('until [ -s pid ]; do sleep 0.01; done'), 'REPORT'],
  });
  const session = await open(p, { permissionMode: 'bypassPermissions', persist: true });
  await session.prompt('TOP');
  expect([isRunning(Number(p.read('pid'))), p.exists('made')]).toEqual([false, true]);
  await session.prompt('/undo');
  expect(p.exists('made')).toBe(false);
});

test('with nobody there, the turn waits for its background agents', async () => {
  const child = held('REPORT');
  const p = await cast({
    TOP: [agent('CHILD', { run_in_background: true }), () => child.open() ?? 'Waiting.', 'Over.'],
    CHILD: [child.step],
  });
  expect((await p.run(['-p', 'TOP'])).stdout).toBe('Over.\n');
  expect(textIn(p.asked.TOP.at(-1)).match(/REPORT/g)).toHaveLength(1);
});

test('TaskOutput shows how a background agent is doing, and TaskStop ends it', async () => {
  const look = () => until(() => p.asked.CHILD.length === 2).then(() => call('TaskOutput', { task_id: 'agent-1' }));
  const p = await cast({
    TOP: [agent('CHILD', { run_in_background: true }), look, call('TaskStop', { task_id: 'agent-1' }), 'Over.'],
    CHILD: [{ text: 'Half way.', ...bash('ls') }, HANG],
  });
  expect((await p.run(['-p', 'TOP'])).stdout).toBe('Over.\n');
  expect(p.resultsOf('TOP').slice(1)).toEqual([
    'Half way.\nBash ls\n[Still running]',
    expect.stringContaining('Interrupted'),
  ]);
});

test('an agent whose history a fork lacks is not resumed as if it had one', async () => {
  const p = await cast({
    TOP: [agent('CHILD'), 'Over.', agent('MORE', { resume: 'agent-1' }), 'Over.'],
    CHILD: ['x'],
    MORE: ['y'],
  });
  await p.run(['-p', 'TOP']);
  await p.run(['-c', '--fork-session', '-p', 'again']);
  expect([p.asked.MORE.length, p.resultsOf('TOP').at(-1)]).toEqual([0, expect.stringContaining('history is not')]);
});
