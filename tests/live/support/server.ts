// Runs llama-server on a free loopback port, with a scratch home and a clean environment.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const CONTEXT_TOKENS = 4096;
const START_LIMIT_MS = 300_000;

export async function startServer(program, model) {
  const port = await freePort();
  const home = mkdtempSync(join(tmpdir(), 'harness-llama-'));
  const flags = {
    '--model': model,
    '--host': '127.0.0.1',
    '--port': port,
    '--ctx-size': CONTEXT_TOKENS,
    '--parallel': 1,
    // Threads wait for each other at every layer, which on a busy machine costs a small model more than they give.
    '--threads': 1,
    // Greedy sampling, so that a run can be repeated.
    '--temp': 0,
    // SmolLM2's own template drops tools, calls and results.
    '--chat-template-file': fileURLToPath(new URL('chat-template.jinja', import.meta.url)),
  };
  const child = spawn(program, [...Object.entries(flags).flat().map(String), '--jinja', '--offline'], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  const note = (text) => {
    log = `${log}${text}`.slice(-4000);
  };
  child.on('error', note).stderr.on('data', note);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const kill = () => child.kill('SIGKILL');
  // Ctrl+C makes Vitest exit without its teardown.
  process.once('exit', kill);
  async function stop() {
    kill();
    await closed;
    rmSync(home, { recursive: true, force: true });
  }

  const url = `http://127.0.0.1:${port}`;
  const deadline = AbortSignal.timeout(START_LIMIT_MS);
  while (!(await isHealthy(url, deadline))) {
    if (child.exitCode !== null || child.signalCode !== null || deadline.aborted) {
      await stop();
      throw new Error(`llama-server did not start. The end of its log:\n${log}`);
    }
    await sleep(100);
  }
  return { url, stop };
}

const isHealthy = (url, signal) =>
  fetch(`${url}/health`, { signal }).then(
    ({ ok }) => ok,
    () => false,
  );

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
