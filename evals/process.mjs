import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

const MAX_OUTPUT_CHARACTERS = 200_000;
const GRACE_MS = 3000;
const PATH = [...new Set([dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'])];

const running = new Set();
// An agent that outlived us would go on writing in a folder that the next run takes.
process.on('exit', () => {
  for (const child of running) child.kill('SIGTERM');
});

/** Where a task would find the program, if anywhere. */
export const findProgram = (name) => PATH.map((folder) => join(folder, name)).find(existsSync);

/** All that an agent or a check inherits. */
export const cleanEnvironment = (home) => ({ HOME: home, PATH: PATH.join(':'), SHELL: '/bin/bash', LANG: 'C.UTF-8' });

/** Runs a program to its end. At the timeout or the signal it is asked to stop, and then killed. */
export function runProcess([program, ...args], { cwd, env, timeoutMs, signal }) {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  running.add(child);
  const result = { stdout: '', stderr: '', timedOut: false };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      result[stream] = (result[stream] + text).slice(-MAX_OUTPUT_CHARACTERS);
    });
  }
  const timers = [];
  const stop = () => {
    child.kill('SIGTERM');
    timers.push(
      setTimeout(() => {
        child.kill('SIGKILL');
        child.stdout.destroy();
        child.stderr.destroy();
      }, GRACE_MS),
    );
  };
  timers.push(
    setTimeout(() => {
      result.timedOut = true;
      stop();
    }, timeoutMs),
  );
  signal?.addEventListener('abort', stop);
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (status) => resolve({ ...result, status }));
  }).finally(() => {
    running.delete(child);
    timers.forEach(clearTimeout);
    signal?.removeEventListener('abort', stop);
  });
}
