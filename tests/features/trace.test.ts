import { chmodSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning, MAIN, project, until } from '../support/project.ts';
import { readyTerminal, terminal } from '../support/terminal.ts';

const pageOf = (p, log = p.logs()[0]) => p.path(`~/.harness-code/traces/${basename(log, '.jsonl')}.html`);

async function afterOneTurn() {
  const p = await project({ script: ['One.', 'Two.'] });
  await p.run(['-p', 'First prompt']);
  return p;
}

/** A program that notes its process and arguments, and stays open as a browser does. */
function fakeBrowser(p, name = 'browser') {
  const path = p.path(`~/my bin/${name}`);
  p.write(path, '#!/bin/sh\necho "$$ $*" > "$HOME/opening"\nmv "$HOME/opening" "$HOME/opened"\nexec sleep 60\n');
  chmodSync(path, 0o755);
  const opened = async () => {
    await until(() => p.exists('~/opened'));
    const [pid, ...args] = p.read('~/opened').trim().split(' ');
    onTestFinished(() => void (isRunning(pid) && process.kill(Number(pid))));
    return { pid: Number(pid), args };
  };
  return { path, opened, PATH: `${p.path('~/my bin')}:${p.cleanEnv.PATH}` };
}

test('harness trace writes a private page for the latest session or a named one, with no model set up', async () => {
  const p = await afterOneTurn();
  const [first] = p.logs();
  await p.run(['-p', 'Second prompt']);
  const second = p.logs().find((log) => log !== first);

  expect(await p.run(['trace'], { unconfigured: true })).toMatchObject({ status: 0, stdout: `${pageOf(p, second)}\n` });
  expect(statSync(pageOf(p, second)).mode & 0o777).toBe(0o600);
  expect((await p.run(['trace', basename(first).slice(0, 8)])).stdout).toBe(`${pageOf(p, first)}\n`);
  expect(p.read(pageOf(p, first))).toContain('First prompt');
});

test('it says when there is no such session', async () => {
  const p = await project();
  expect(await p.run(['trace'])).toMatchObject({ status: 2, stderr: expect.stringContaining('no sessions') });
  expect((await p.run(['trace', 'the', 'bug'])).stderr).toMatch(/no session "the bug".*quote it/);
  expect((await p.run(['-p', '/trace'])).stdout).toContain('Nothing has happened yet.');
});

test('/trace opens the browser, which outlives harness', async () => {
  const p = await afterOneTurn();
  const browser = fakeBrowser(p);
  const t = await readyTerminal(p, ['-c'], { cols: 200, env: { BROWSER: browser.path } });
  t.say('/trace');
  await t.sees(pageOf(p));
  const { pid, args } = await browser.opened();
  expect(args).toEqual([pageOf(p)]);
  t.say('/exit');
  await t.exited;
  expect(isRunning(pid)).toBe(true);
});

test('harness trace passes on the arguments in $BROWSER', async () => {
  const p = await afterOneTurn();
  const { PATH, opened } = fakeBrowser(p);
  await terminal(p, ['trace'], { env: { PATH, BROWSER: 'browser --new %s --last' } }).exited;
  const { pid, args } = await opened();
  expect(args).toEqual(['--new', pageOf(p), '--last']);
  expect(isRunning(pid)).toBe(true);
});

test("on a desktop it uses the system's opener", async () => {
  const p = await afterOneTurn();
  const { PATH, opened } = fakeBrowser(p, process.platform === 'darwin' ? 'open' : 'xdg-open');
  await terminal(p, ['trace'], { env: { PATH, DISPLAY: 'none' } }).exited;
  expect((await opened()).args).toEqual([pageOf(p)]);
});

test('nothing opens under -p, into a pipe or with no desktop', async () => {
  const p = await afterOneTurn();
  const { path, PATH } = fakeBrowser(p, 'xdg-open');
  const env = { BROWSER: path };
  await p.run(['trace'], { env });
  await terminal(p, ['-c', '-p', '/trace'], { env }).exited;
  await terminal(p, ['trace'], { env: { PATH, SSH_CONNECTION: 'yes' } }).exited;
  expect((await p.run(['-c', '-p', '/trace'], { env })).stdout).toBe(`${pageOf(p)}\n`);
  expect(p.exists('~/opened')).toBe(false);
});

test('a browser that does not start is no error', async () => {
  const p = await afterOneTurn();
  const command = ['/bin/sh', '-c', '"$0" "$1" trace; echo "status $?"', process.execPath, MAIN];
  const t = terminal(p, [], { command, cols: 200, env: { BROWSER: p.path('~/absent') } });
  await t.sees(`${pageOf(p)}\nstatus 0`);
});
