import { expect, test } from 'vitest';
import { call, isRunning, project } from '../support/project.ts';
import { readyTerminal } from '../support/terminal.ts';
import { bash, containing, drive, failure, session } from './drive.ts';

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
