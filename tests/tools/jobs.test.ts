import { expect, onTestFinished, test } from 'vitest';
import { ACCEPT, needSandbox, processesWith } from '../host/sandbox/support.ts';
import { BYPASS, call, isRunning, project, until } from '../support/project.ts';
import { readyTerminal } from '../support/terminal.ts';
import { bash, containing, drive, failure, numbered, session } from './drive.ts';

const background = (command) => bash(command, { run_in_background: true });
const output = (more) => call('TaskOutput', { task_id: 'job-1', ...more });
const stop = () => call('TaskStop', { task_id: 'job-1' });
const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.01; done`;

test('a job is read a piece at a time, and then gives its status', async () => {
  const { results } = await session({}, [
    background(`echo one; touch ready; ${waitFor('go')}; echo two; exit 4`),
    bash(waitFor('ready')),
    output({ block: true, timeout: 10 }),
    bash('touch go'),
    output({ block: true }),
    stop(),
  ]);
  expect([0, 2, 4, 5].map((at) => results[at])).toEqual([
    containing('job-1'),
    'one\n[Still running]',
    'two\n[Exit code 4]',
    '[It had already ended]',
  ]);
});

test('a character that a job has half written is held back until it is whole', async () => {
  const { results } = await session({}, [
    background(String.raw`printf 'a\346\227'; touch ready; ${waitFor('go')}; printf '\245'`),
    bash(waitFor('ready')),
    output(),
    bash('touch go'),
    output({ block: true }),
  ]);
  expect([results[2], results[4]]).toEqual(['a\n[Still running]', '日\n[Exit code 0]']);
});

test('stopping a job ends all that it started, there and then', async () => {
  const p = await project();
  const alive = [];
  const results = await drive(p, [
    background('echo up; sleep 300 & echo $! > pid; touch ready; wait'),
    bash(waitFor('ready')),
    stop(),
    () => {
      alive.push(isRunning(Number(p.read('pid'))));
      return output();
    },
  ]);
  expect([results.slice(2), alive]).toEqual([['up\n[Stopped]', '[Stopped]'], [false]]);
});

test('a child that holds the output open does not hold up the call, and becomes a job', async () => {
  const { results } = await session({}, [
    bash(`(${waitFor('go')}; echo later) & echo now`),
    bash('touch go'),
    output({ block: true }),
  ]);
  expect([results[0], results[2]]).toEqual([expect.stringMatching(/^now\n.*job-1/), 'later\n[Ended]']);
});

test("a job's cd does not move the shell", async () => {
  const { p, results } = await session({}, [background('cd /'), output({ block: true }), bash('pwd')]);
  expect(results[2]).toBe(p.cwd);
});

test('an unknown job is answered with those that there are', async () => {
  const { results } = await session({}, [background('true'), output({ task_id: '7' })]);
  expect(results[1]).toEqual(failure('no job "7". The jobs are job-1.'));
});

test('the footer counts the jobs that are running', async () => {
  const p = await project({ script: [background(waitFor('go')), 'Started.'] });
  const t = await readyTerminal(p, ['--dangerously-skip-permissions', 'start it']);
  await t.sees(/took.*1 job running/s);
  p.write('go', '');
  await t.loses('job running');
});

test('until waits for unread output that matches, and a hopeless pattern is given up', async () => {
  const { results } = await session({}, [
    background(`echo ready 1; ${waitFor('go')}; echo ready 2; echo ${'a'.repeat(60)}!; sleep 300`),
    output({ until: String.raw`^ready \d$` }),
    output({ until: 'ready', timeout: 1 }),
    bash('touch go'),
    output({ until: '^(a+)+$' }),
    output({ until: '(' }),
    output({ until: '(?i)READY' }),
  ]);
  expect([1, 2, 4, 5, 6].map((at) => results[at])).toEqual([
    'ready 1\n[Still running]',
    '[Still running]\n[Nothing matched until]',
    failure('takes too long'),
    failure('Invalid regular expression'),
    containing('ready 2'),
  ]);
});

test('the model is told once of an end that it has not read, and a job that still runs does not hold up -p', async () => {
  const p = await project({ files: { '.env': 'API_TOKEN=f9a8s7d6f5g4h3j2k1l0\n' } });
  const ends = ({ turns }) => turns.flatMap(({ text }) => text.match(/job-\d \(.*?<\/note>/gs) ?? []);
  const idle = (request) => {
    if (ends(request).length < 2) p.model.add(idle);
    else p.model.add(bash('true'), 'Done.');
    return bash(`sleep 0.05 # ${p.model.requests.length}`);
  };
  p.model.add(
    [background('echo read'), output({ block: true })],
    [background('sleep 300'), call('TaskStop', { task_id: 'job-2' })],
    [background('seq 20; cat .env; exit 3'), bash(`(${waitFor('go')}; echo left) &`), background('sleep 300')],
    bash('touch go'),
    idle,
  );
  expect(await p.run(['-p', 'go', BYPASS])).toMatchObject({ status: 0, stdout: 'Done.\n' });
  expect(ends(p.model.requests.at(-1)).sort()).toEqual([
    expect.stringMatching(/^job-3 .*Exit code 3\n.*:\n12\n.*20\nAPI_TOKEN=\[secret:/s),
    expect.stringMatching(/^job-4 .*has ended.*\nleft/s),
  ]);
});

test("Claude Code's variables set the limits, from the environment or the settings", async () => {
  const settings = { env: { BASH_MAX_TIMEOUT_MS: 60, BASH_MAX_OUTPUT_LENGTH: '40000' } };
  const env = { BASH_DEFAULT_TIMEOUT_MS: '50', BASH_MAX_OUTPUT_LENGTH: '10' };
  const long = [background('seq 7000'), output({ block: true })];
  const { results } = await session({}, [bash('sleep 300'), bash('sleep 300', { timeout: 9000 }), ...long], {
    env,
    flags: [BYPASS, '--settings', JSON.stringify(settings)],
  });
  expect(results.slice(0, 2)).toEqual([failure('after 0.05s'), failure('after 0.06s')]);
  expect(results[3]).toBe(`${numbered(7000, String)}[Exit code 0]`);
});

test('--keep-jobs returns with the answer, and a job stays confined until it is stopped as told', async (context) => {
  needSandbox(context);
  const mark = `kept-${process.pid}`;
  const p = await project({
    files: { 'serve.sh': `${waitFor('go')}; mkdir -p .claude/x; echo $? > tmp; mv tmp status; sleep 300` },
  });
  p.model.add(background(`sh serve.sh ${mark}`), 'Serving.', 'Again.');
  const { status, stdout, stderr } = await p.run(['-p', 'go', '--keep-jobs', ...ACCEPT]);
  const keeper = Number(/kill (\d+)/.exec(stderr)[1]);
  onTestFinished(() => void (isRunning(keeper) && process.kill(keeper)));
  expect([status, stdout, stderr]).toEqual([0, 'Serving.\n', containing('job-1 is kept running: sh serve.sh')]);

  // The session itself is free, and with nothing to keep the flag changes nothing.
  expect(await p.run(['-c', '-p', 'more', '--keep-jobs'])).toMatchObject({ status: 0, stdout: 'Again.\n' });
  p.write('go', '');
  await until(() => p.exists('status'));
  expect(p.read('status')).toBe('1\n');
  process.kill(keeper);
  await until(() => !isRunning(keeper));
  expect([processesWith(mark), p.exists('.claude')]).toEqual([[], false]);
});
