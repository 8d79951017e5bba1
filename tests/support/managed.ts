// A project on a machine that an administrator has set up. The real /etc is never written to.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { MAIN, project } from './project.ts';

export const CLAUDES = '../etc/claude-code/managed-settings.json';
export const OURS = '../etc/harness-code/managed-settings.json';

/** As `project`. What it starts finds the files under `../etc` in `/etc`, by a read-only mount that only it sees. */
export async function managed({ skip }, options) {
  const p = await project(options);
  mkdirSync(p.path('../etc'), { recursive: true });
  const unshare = ['unshare', '--mount', ...(process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'])];
  const script = `mount -t overlay overlay -o 'ro,lowerdir=${p.path('../etc')}:/etc' /etc && exec "$@"`;
  const wrap = [...unshare, 'sh', '-c', script, 'sh'];
  if (spawnSync(wrap[0], [...wrap.slice(1), 'true']).status !== 0) {
    if (process.env.CI) throw new Error('A private mount over /etc is not possible here, and CI skips nothing.');
    console.warn('SKIPPED: this test needs a private mount over /etc.');
    skip();
  }
  const start = (args, more) => p.start(args, { wrap, ...more });
  return {
    ...p,
    start,
    run: (args, more) => start(args, more).ended,
    /** For `terminal`. */
    command: [...wrap, process.execPath, MAIN],
  };
}
