// --keep-jobs. A job's sandbox and ports live in the process that started it, so the run takes place in a detached
// child, which stays. The command that was typed only relays its output and status.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import type { KeptJobs } from '../runtime/options.ts';
import { complain } from './complain.ts';
import type { Lifetime } from './lifetime.ts';

const KEEPER = 'HARNESS_JOB_KEEPER';
const LONG_MS = 2 ** 30;

/** `run` gives the exit status, and hands what it has kept to its argument. */
export function keepingJobs(
  lifetime: Lifetime,
  run: (keep: (kept: KeptJobs) => void) => Promise<number>,
): Promise<number> {
  const isKeeper = process.env[KEEPER] !== undefined && process.send !== undefined;
  delete process.env[KEEPER];
  return isKeeper ? runAndStay(lifetime, run) : relay(lifetime);
}

async function relay(lifetime: Lifetime): Promise<number> {
  const keeper = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, [KEEPER]: '1' },
    detached: true,
    windowsHide: true,
    stdio: ['inherit', 'pipe', 'pipe', 'ipc'],
  });
  lifetime.signal.addEventListener('abort', () => keeper.kill('SIGTERM'));
  const drained = [keeper.stdout, keeper.stderr].map((from, at) => {
    const to = at === 0 ? process.stdout : process.stderr;
    return (
      from &&
      once(
        from.on('data', (chunk: Buffer) => to.write(chunk)),
        'end',
      )
    );
  });
  const [status] = await Promise.race([once(keeper, 'message'), once(keeper, 'exit')]);
  await Promise.all(drained);
  return typeof status === 'number' ? status : 1;
}

async function runAndStay(lifetime: Lifetime, run: Parameters<typeof keepingJobs>[1]): Promise<number> {
  // Whoever kills the command means the run.
  const giveUp = (): void => void process.kill(process.pid, 'SIGTERM');
  process.on('disconnect', giveUp);
  const kept: KeptJobs[] = [];
  const status = await run((jobs) => kept.push(jobs));
  const jobs = kept.flatMap(({ jobs }) => jobs);
  if (jobs.length > 0 && !lifetime.signal.aborted) {
    for (const { id, label } of jobs) complain(`${id} is kept running: ${label}`);
    complain(`To stop ${jobs.length > 1 ? 'them' : 'it'}: kill ${process.pid}`);
    process.off('disconnect', giveUp).send?.(status);
    for (const stream of [process.stdout, process.stderr]) stream.end();
    // The input may be the other half of the caller's socket. Its number must not be left free.
    closeSync(0);
    openSync(devNull, 'r');
    const staying = setInterval(() => {}, LONG_MS);
    await Promise.race([Promise.all(jobs.map(({ ended }) => ended)), once(lifetime.signal, 'abort')]);
    clearInterval(staying);
  }
  await Promise.all(kept.map(({ release }) => release()));
  return status;
}
