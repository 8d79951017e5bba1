import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, MAIN, project, until } from '../../../support/project.ts';
import { KEYS, terminal } from '../../../support/terminal.ts';
import { count, idle, opened, settings, turn, unfinished, WAIT } from './support.ts';

const lastOf = (raw, pattern) => raw.match(pattern)?.at(-1);

/** What a shell would find. The emulator does not tell of the cursor, the keyboard or titles, so the output is read. */
function stateOf({ emulator: { modes, buffer }, raw }) {
  return {
    screen: buffer.active.type,
    mouse: modes.mouseTrackingMode,
    focusReports: modes.sendFocusMode,
    paste: modes.bracketedPasteMode,
    wraps: modes.wraparoundMode,
    isHeld: modes.synchronizedOutputMode,
    cursor: lastOf(raw, /\x1b\[\?25[hl]/g),
    keyboardsPushed: count(raw, /\x1b\[>\d+u/) - count(raw, '\x1b[<u'),
    otherKeys: lastOf(raw, /\x1b\[>4;\dm/g) ?? '\x1b[>4;0m',
    titlesPushed: count(raw, '\x1b[22;0t') - count(raw, '\x1b[23;0t'),
  };
}

const RESTORED = {
  screen: 'normal',
  mouse: 'none',
  focusReports: false,
  paste: false,
  wraps: true,
  isHeld: false,
  cursor: '\x1b[?25h',
  keyboardsPushed: 0,
  otherKeys: '\x1b[>4;0m',
  titlesPushed: 0,
};

const CRASH = `--import=data:text/javascript,process.on('SIGUSR2',()=>{throw(Error('boom'))})`;

async function shell(p) {
  const t = terminal(p, [], { command: ['bash', '--norc', '--noediting', '-i'], env: { PS1: 'shell> ' } });
  await t.sees('shell>');
  t.say(`node ${MAIN} ${BYPASS}`);
  await idle(t);
  return t;
}

for (const [view, fullscreen] of [
  ['inline', false],
  ['full screen', true],
]) {
  const files = settings({ fullscreen });

  test.each([
    ['Ctrl+D', (t) => t.type(KEYS.ctrl('d')), 0],
    ['SIGTERM', (t) => t.child.kill('SIGTERM'), 143],
    ['SIGHUP', (t) => t.child.kill('SIGHUP'), 129],
    ['a crash', (t) => t.child.kill('SIGUSR2'), 1],
  ])(`${view}: %s during a reply restores the terminal, and keeps what was written`, async (_name, end, status) => {
    const { t } = await opened({ script: [unfinished({ text: 'Half a line' })], files, env: { NODE_OPTIONS: CRASH } });
    t.say('go');
    await t.sees('Half a line');
    const { length } = t.raw;
    end(t);

    expect((await t.exited).exitCode).toBe(status);
    expect(stateOf(t)).toEqual(RESTORED);
    expect(count(t.all(), 'Half a line')).toBe(1);
    expect(t.all()).toMatch(status === 1 ? /^harness: boom$/m : /^To resume/m);
    expect(t.all()).not.toContain('Type to steer');
    // The answer to a query would be typed into the shell.
    expect(t.raw.slice(length)).not.toMatch(/\x1b\[c|\x1b\[\?u/);
  });

  test(`${view}: Ctrl+Z gives the shell a working terminal, and fg brings the draft back`, async () => {
    const t = await shell(await project({ script: ['Hello.'], files }));
    await turn(t);
    t.type(`draft${KEYS.ctrl('z')}`);
    await t.sees(/Stopped.*\nshell>$/s);
    expect(stateOf(t)).toEqual(RESTORED);
    t.say('echo $((6 * 7))');
    await t.sees('shell> echo $((6 * 7))\n42\nshell>');
    t.say('fg');
    await t.sees('› draft');
    t.type('ed');
    await t.sees('› drafted');

    expect(count(t.all(), 'Hello.')).toBe(1);
    expect(t.emulator.buffer.active.type).toBe(fullscreen ? 'alternate' : 'normal');
  });
}

test('when its terminal goes, harness ends, and so does the command that it was running', async () => {
  const p = await project({ script: [call('Bash', { command: `echo $$ > pid; echo begun; ${WAIT}` })] });
  // The shell ignores the hang-up and does not pass it on, so harness has only the dead terminal to go by.
  const script = `trap '' HUP; exec 3<&0; node ${MAIN} ${BYPASS} go <&3 & echo $! > harness; wait`;
  const t = terminal(p, [], { command: ['bash', '-c', script] });
  await t.sees('│ begun');
  t.child.destroy();

  await until(() => !isRunning(Number(p.read('harness'))) && !isRunning(Number(p.read('pid'))));
});
