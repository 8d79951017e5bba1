// SIGKILL and a full disk.
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BYPASS, MAIN, project, until } from '../../support/project.ts';
import { bash, edit, needsGit, read } from './helpers.ts';

needsGit();

async function killedAt(files, steps, options = {}) {
  const p = await project({ files, script: steps });
  const { child, ended } = p.start(['-p', 'go', BYPASS], options);
  await until(() => p.exists('~/reached'));
  child.kill('SIGKILL');
  await ended;
  return { p, say: async (command) => (await p.run(['-c', '-p', command])).stdout };
}

test('what a command had removed when harness was killed comes back, and what the user did since stays', async () => {
  const { p, say } = await killedAt({ 'wip.txt': 'W', b: 'B' }, [bash('rm wip.txt; touch ~/reached; sleep 60')]);
  p.write('b', 'mine');
  expect(await say('/undo')).toBe('Took back 1 turn: go\nrestored wip.txt\n');
  expect([p.read('wip.txt'), p.read('b')]).toEqual(['W', 'mine']);
});

test("what a script had done by then is shown first, since it can't be told from what came after", async () => {
  const files = { 'wip.txt': 'W', 'run.sh': 'rm wip.txt; touch ~/reached; sleep 60' };
  const { p, say } = await killedAt(files, [bash('sh run.sh')]);
  expect(await say('/undo')).toMatch(/left alone: wip.txt .*\n\/undo rest/);
  await say('/undo rest');
  expect(p.read('wip.txt')).toBe('W');
});

test("an edit that was made just before the kill is the agent's", async () => {
  const hooks = {
    PostToolUse: [
      {
        matcher: 'Edit',
        hooks: [{ type: 'command', command: 'grep -q three a && touch ~/reached && sleep 60; true' }],
      },
    ],
  };
  const steps = [read('a'), edit('a', 'one', 'two'), edit('a', 'two', 'three')];
  const { p, say } = await killedAt({ a: 'one', '~/.claude/settings.json': { hooks } }, steps);
  expect(await say('/undo')).toBe('Took back 1 turn: go\nrestored a\n');
  expect(p.read('a')).toBe('one');
});

test('a kill in the middle of a write leaves the old file, and no draft beside it', async () => {
  const stall = `const fs = require('fs'), sync = fs.fsyncSync;
    fs.fsyncSync = (file) => {
      if (!fs.readdirSync('.').some((name) => name.endsWith('.tmp'))) return sync(file);
      fs.writeFileSync(process.env.HOME + '/reached', '');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    };`;
  const env = { NODE_OPTIONS: '--require ../home/stall.cjs' };
  const { p } = await killedAt({ a: 'one', '~/stall.cjs': stall }, [read('a'), edit('a', 'one', 'two')], { env });
  await until(() => readdirSync(p.cwd).length === 1);
  expect(p.read('a')).toBe('one');
});

/** Runs a script that may mount a small disk, and gives what it printed. */
async function withOwnMounts(script, p, context) {
  const unshare = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user']), 'sh', '-c', script];
  const child = spawn('unshare', unshare, { cwd: p.cwd, env: { ...p.cleanEnv, ...p.modelEnv } });
  const printed = (await child.stdout.setEncoding('utf8').toArray()).join('');
  if (!printed && !process.env.CI) context.skip();
  return printed;
}

test('once a checkpoint has failed on a full disk, a removal asks', async (context) => {
  const p = await project({ files: { 'wip.txt': 'W' }, script: [bash('rm wip.txt'), 'Done.'] });
  const steps = `store=~/.harness-code/checkpoints; mkdir -p $store; mount -t tmpfs -o size=64k none $store || exit 77
    cat /dev/zero > $store/filler 2>/dev/null
    "${process.execPath}" "${MAIN}" --permission-mode acceptEdits -p go </dev/null 2>&1`;
  await withOwnMounts(steps, p, context);
  expect([p.results(), p.read('wip.txt')]).toEqual([[expect.stringMatching(/^Refused.*\/undo could not/)], 'W']);
});

test('an undo that a full disk stops is not done, and the next one finishes it', async (context) => {
  const script = [bash('echo first > one'), 'Done.', bash('rm big; echo second > two'), 'Done.'];
  const p = await project({ script });
  const steps = `mount -t tmpfs -o size=1m none . && cd "$PWD" || exit 77
    head -c 500000 /dev/urandom > big; cksum big
    harness() { "${process.execPath}" "${MAIN}" ${BYPASS} -p "$@" </dev/null; }
    harness one >/dev/null 2>&1; harness two -c >/dev/null 2>&1
    head -c 900000 /dev/zero > filler
    harness /undo -c 2>&1; echo "status $?"
    rm filler; harness /undo -c; ls; cksum big; harness /redo -c >/dev/null; ls`;
  const printed = await withOwnMounts(steps, p, context);
  expect(printed).toMatch(
    /^(.*) big\n.*could not restore big \(the disk is full\).*\nstatus 1\nTook back 1 turn: two\nremoved two\nrestored big\nbig\none\n\1 big\none\ntwo\n$/,
  );
});
