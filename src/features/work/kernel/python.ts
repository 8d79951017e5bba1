import type { Context } from '../../../plugin/index.ts';
import { outputOf } from '../../../plugin/shell.ts';

const LOOKUP_MS = 10_000;

/** Why there can be no kernel, and what to do about it. */
export async function pythonFault({ workspace, cwd }: Context): Promise<string | undefined> {
  const { platform, shell } = await workspace.machine();
  if (platform === 'win32') return 'The Python kernel needs Linux or macOS. On Windows, run harness in WSL.';
  if (await outputOf(workspace, [shell, '-c', 'command -v python3'], { cwd, timeoutMs: LOOKUP_MS, isReadOnly: true }))
    return undefined;
  const how = platform === 'darwin' ? 'brew install python' : 'sudo apt install python3';
  return `The Python kernel needs python3 (3.8 or later) on the PATH. Install it, for example with "${how}", or from https://www.python.org/downloads/.`;
}
