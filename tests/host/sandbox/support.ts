// What the tests of the sandbox share.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createSession } from 'harness-code';
import { expect, onTestFinished } from 'vitest';
import { need } from '../../support/programs.ts';
import { call, project } from '../../support/project.ts';

export const ACCEPT = ['--permission-mode', 'acceptEdits'];
export const SETTINGS = '~/.harness-code/config.json';

/** Without a working sandbox a test is skipped, loudly, on a user's machine, and fails in CI. */
export function needSandbox(context, prefix = []) {
  const flags = '--unshare-pid --unshare-net --ro-bind / / --proc /proc true'.split(' ');
  const [program, ...args] = [...prefix, need('bwrap', context), ...flags];
  const { status, stderr } = spawnSync(program, args, { cwd: '/', encoding: 'utf8' });
  if (status === 0) return;
  if (process.env.CI) throw new Error(`bubblewrap does not work, and CI skips nothing: ${stderr}`);
  console.warn(`SKIPPED: this test needs a working bubblewrap: ${stderr}`);
  context.skip();
}

export const bash = (command, rest = {}) => call('Bash', { command, ...rest });
export const job = (command) => bash(command, { run_in_background: true });
export const awaitJob = call('TaskOutput', { task_id: 'job-1', block: true });
export const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;

/** Runs a script, so that it is the sandbox that stops what is in it, and not the gate. */
export const unseen = (script) => `awk 'BEGIN { exit system(ARGV[1]) }' '${script.replaceAll("'", "'\\''")}'`;

export function scratchProject({ settings, files, ...rest } = {}) {
  return project({ ...rest, files: { [SETTINGS]: { checkpoints: { enabled: false }, ...settings }, ...files } });
}

/** Has the binary take steps, of which a string is a command, and gives their results. */
export async function take(p, steps, { args = ACCEPT, ...options } = {}) {
  p.model.add(...steps.map((step) => (typeof step === 'string' ? bash(step) : step)), 'Over.');
  const { status, stderr } = await p.run(['-p', 'go', ...args], options);
  expect(status, stderr).toBe(0);
  return p.results();
}

/** The same through the library, with a person who gives `answer` and whose questions are kept. */
export async function takeAsking(p, steps, answer, options = {}) {
  p.model.add(...steps.map((step) => (typeof step === 'string' ? bash(step) : step)), 'Over.');
  const asked = [];
  const approve = (request) => asked.push(request) && answer;
  const session = await createSession({
    ...p.options,
    readSettingsFiles: true,
    permissionMode: 'acceptEdits',
    approve,
    ...options,
  });
  await session.prompt('go').finally(() => session.close());
  return { asked, results: p.results() };
}

export function scratchFolder(parent) {
  const folder = realpathSync(mkdtempSync(join(parent, 'harness-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function standIn(p, name, body) {
  p.write(`~/bin/${name}`, `#!/bin/sh\n${body}\n`);
  chmodSync(p.path(`~/bin/${name}`), 0o755);
  return { PATH: `${p.path('~/bin')}:${p.cleanEnv.PATH}` };
}

/** An HTTP server on a loopback address, or on a Unix socket, that counts who connects. */
export async function server(where) {
  const seen = { connections: 0 };
  const http = createServer((_request, response) => response.end('served'));
  http.on('connection', () => (seen.connections += 1));
  await new Promise((resolve) => http.listen(where.startsWith('/') ? where : { host: where, port: 0 }, resolve));
  onTestFinished(() => void http.close().closeAllConnections());
  return Object.assign(seen, { url: `http://${where}:${http.address().port}/` });
}

/** The machine's processes that have `mark` in their command line. */
export function processesWith(mark) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(mark);
    } catch {
      return false;
    }
  });
}
