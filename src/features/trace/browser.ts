import { delimiter, dirname } from 'node:path';
import type { Setup } from '../../core/extension.ts';
import type { Host } from '../../core/host.ts';

const LAUNCH_MS = 10_000;
/** A host ends all that it started when harness exits. This go-between starts the browser out of its reach. */
const LAUNCHER = `const [program, ...args] = process.argv.slice(1);
require('node:child_process').spawn(program, args, { detached: true, stdio: 'ignore' }).on('error', () => {}).unref();`;

/** Does nothing where there is no desktop. It never fails: whoever calls it shows the path as well. */
export async function openInBrowser(path: string, env: Setup['env'], host: Host): Promise<void> {
  try {
    const command = await commandFor(path, env, host);
    if (!command) return;
    // Away from the project, which must not be able to supply the program.
    const cwd = dirname(path);
    const argv = [process.execPath, '-e', LAUNCHER, '--', ...command];
    await (await host.spawn({ argv, cwd, timeoutMs: LAUNCH_MS })).exited;
  } catch {
    // The file can still be opened by hand.
  }
}

async function commandFor(path: string, env: Setup['env'], host: Host): Promise<string[] | undefined> {
  const chosen = env.BROWSER?.split(delimiter)[0]?.trim();
  if (chosen) {
    const words = (await host.stat(chosen))?.kind === 'file' ? [chosen] : chosen.split(/\s+/);
    return chosen.includes('%s') ? words.map((word) => word.replace('%s', () => path)) : [...words, path];
  }
  const { platform } = await host.machine();
  if (platform === 'darwin') return env.SSH_CONNECTION ? undefined : ['open', path];
  if (platform === 'win32') return env.SSH_CONNECTION ? undefined : ['explorer.exe', path];
  return env.DISPLAY || env.WAYLAND_DISPLAY ? ['xdg-open', path] : undefined;
}
