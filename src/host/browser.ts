import { delimiter, dirname } from 'node:path';
import type { Host } from '../core/host.ts';
import type { Setup } from '../core/setup.ts';
import { exec } from './exec.ts';

const LAUNCH_MS = 10_000;
/** A host ends all that it started when harness exits. This go-between starts the browser out of its reach. */
const LAUNCHER = `const [program, ...args] = process.argv.slice(1);
require('node:child_process').spawn(program, args, { detached: true, stdio: 'ignore' }).on('error', () => {}).unref();`;

/** Opens a file or a web address, where there is a desktop. It never fails: the caller shows the target as well. */
export async function openInBrowser(target: string, env: Setup['env'], host: Host): Promise<void> {
  try {
    const command = await commandFor(target, env, host);
    if (!command) return;
    // Away from the project, which must not be able to supply the program.
    const cwd = dirname(process.execPath);
    const argv = [process.execPath, '-e', LAUNCHER, '--', ...command];
    await exec(host, argv, { cwd, timeoutMs: LAUNCH_MS });
  } catch {
    // It can still be opened by hand.
  }
}

async function commandFor(target: string, env: Setup['env'], host: Host): Promise<string[] | undefined> {
  const chosen = env.BROWSER?.split(delimiter)[0]?.trim();
  if (chosen) {
    const words = (await host.stat(chosen))?.kind === 'file' ? [chosen] : chosen.split(/\s+/);
    return chosen.includes('%s') ? words.map((word) => word.replace('%s', () => target)) : [...words, target];
  }
  const { platform } = await host.machine();
  if (platform === 'darwin') return env.SSH_CONNECTION ? undefined : ['open', target];
  // Explorer takes an address with a query for a folder.
  const opener = /^https?:/.test(target) ? ['rundll32.exe', 'url.dll,FileProtocolHandler'] : ['explorer.exe'];
  if (platform === 'win32') return env.SSH_CONNECTION ? undefined : [...opener, target];
  return env.DISPLAY || env.WAYLAND_DISPLAY ? ['xdg-open', target] : undefined;
}
