// Redraws the README's picture: the last screen of the example repair, with a scripted model.
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAIN, withProject } from '../bench/support.mjs';
import { PROMPT, STEPS } from '../examples/repair-script.mjs';
import { openPty } from '../tests/support/pty.mjs';
import { toSvg } from './svg.mjs';

const files = { '~/.harness-code/config.json': { terminal: { theme: 'dark' } } };

await withProject({ script: STEPS, files }, async ({ home, env }) => {
  const cwd = join(home, 'app');
  cpSync(new URL('../examples/failing-test', import.meta.url), cwd, { recursive: true });
  execFileSync('git', ['init', '-q', '-b', 'main'], { cwd, env });
  const terminal = openPty([process.execPath, MAIN, '--permission-mode', 'acceptEdits', PROMPT], {
    cwd,
    env: { ...env, NODE_OPTIONS: '--stack-trace-limit=0' },
    cols: 100,
    rows: 42,
  });
  terminal.emulator.options.scrollback = 0;
  try {
    for (let waited = 0; !/^took /m.test(terminal.screen()); waited += 1) {
      if (waited === 600) throw new Error(`The repair did not finish:\n${terminal.screen()}`);
      await sleep(100);
    }
    writeFileSync(new URL('../docs/terminal.svg', import.meta.url), toSvg(terminal.emulator));
  } finally {
    terminal.child.kill();
    await terminal.exited;
  }
});
