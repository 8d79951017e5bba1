import { expect, onTestFinished, test } from 'vitest';
import { LocalHost } from '../../src/host/local.ts';
import { BYPASS, isRunning, project, until } from '../support/project.ts';
import { bash, containing, drive } from '../tools/drive.ts';

const SLEEPER = 'sleep 300 & echo $! >> pids';
/** Job control gives the child a process group of its own, as `timeout` does. Only Linux lists such strays. */
const STRAY = process.platform === 'linux' ? `set -m; ${SLEEPER}; set +m` : SLEEPER;

const pidsOf = (p) => (p.exists('pids') ? p.read('pids').split('\n').filter(Boolean).map(Number) : []);

async function expectAllEnded(p, count) {
  const pids = pidsOf(p);
  onTestFinished(() => {
    for (const pid of pids.filter(isRunning)) process.kill(pid, 'SIGKILL');
  });
  expect(pids).toHaveLength(count);
  await until(() => !pids.some(isRunning));
}

test('a timeout ends every descendant, even one that ignores TERM, and gives the output so far', async () => {
  const p = await project();
  const results = await drive(p, [
    bash(`echo partial; ${SLEEPER}; ${STRAY}; trap '' TERM; ${SLEEPER}; wait`, { timeout: 1000 }),
    async () => {
      await expectAllEnded(p, 3);
      return bash('echo next');
    },
  ]);
  expect(results).toEqual([{ error: expect.stringMatching(/^partial\n.*\[Stopped after 1s\./s) }, 'next']);
});

test('nothing is left running when the agent exits', async () => {
  const p = await project();
  await drive(p, [
    bash(`${SLEEPER}; touch ready; wait`, { run_in_background: true }),
    bash('until [ -e ready ]; do sleep 0.01; done'),
    bash('nohup sleep 300 > /dev/null 2>&1 & echo $! >> pids; disown'),
    bash(STRAY),
  ]);
  await expectAllEnded(p, 3);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s lets a command clean up, and leaves nothing running', async (signal) => {
  const p = await project({ script: [bash(`trap 'touch cleaned' TERM; ${SLEEPER}; wait`)] });
  const { child, ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => pidsOf(p).length > 0);
  child.kill(signal);
  await ended;
  await expectAllEnded(p, 1);
  expect(p.exists('cleaned')).toBe(true);
});

test('commands still run when there is no temporary folder', async () => {
  const p = await project();
  expect(await drive(p, [bash('echo fine')], { env: { TMPDIR: p.path('missing') } })).toEqual(['fine']);
});

test('a program gets its input, and its streams and status come back apart', async () => {
  const p = await project();
  const host = new LocalHost(p.cleanEnv);
  onTestFinished(() => host.close());
  const output = { stdout: '', stderr: '' };
  const child = await host.spawn({
    argv: ['sh', '-c', 'cat; echo oops > /dev/stderr; exit 2'],
    cwd: p.cwd,
    input: 'given',
    onOutput: (chunk, stream) => (output[stream] += chunk),
  });
  expect({ ...(await child.exited), ...output }).toMatchObject({ code: 2, stdout: 'given', stderr: 'oops\n' });
});

test('a program that cannot be started is named', async () => {
  const p = await project();
  await expect(new LocalHost(p.cleanEnv).spawn({ argv: ['no-such-program'], cwd: p.cwd })).rejects.toMatchObject({
    message: containing('Could not start no-such-program'),
  });
});

test('a shell that was started ahead of need is not told from a fresh one', async () => {
  const p = await project({ files: { 'sub/a': '' } });
  const probe = bash('echo "$0 $# $REPLY.unset $SECONDS $(ls | xargs)"; cat; : <&3; nosuch');
  const [fresh, ahead, , , , remade] = await drive(p, [
    probe,
    probe,
    bash('cd sub'),
    bash('true'),
    bash('cd ..; rm -r sub; mkdir sub; touch sub/b; cd sub'),
    bash('ls'),
  ]);
  const alike = ({ error }) => error.replace(/unset \d/, 'unset');
  expect([alike(ahead), remade]).toEqual([alike(fresh), 'b']);
});

test('when the agent gets SIGKILL, its command and its jobs end too', async () => {
  const p = await project({
    script: [
      bash(`${SLEEPER}; ${STRAY}; wait`, { run_in_background: true }),
      bash(`${SLEEPER}`),
      bash(`${SLEEPER}; echo $$ >> pids; wait`),
    ],
  });
  const { child } = p.start(['-p', 'go', BYPASS]);
  await until(() => pidsOf(p).length === 5);
  child.kill('SIGKILL');
  await expectAllEnded(p, 5);
});
