import { join, resolve } from 'node:path';
import { absolutePath } from '../core/paths.ts';
import { realPathOf } from '../host/files.ts';
import { homeFolder } from '../host/local.ts';
import type { Environment } from '../host/supervisor.ts';

export const OWN_FOLDER = '.harness-code';

export interface Places {
  /** The project, with links resolved. */
  cwd: string;
  home: string;
  /** Where the user's settings, keys and sessions live. */
  state: string;
}

export function placesOf(folder: string, env: Environment): Places {
  const cwd = realPathOf(resolve(folder));
  const home = resolve(homeFolder(env));
  const state = env.HARNESS_HOME ? absolutePath(env.HARNESS_HOME, cwd, home) : join(home, OWN_FOLDER);
  return { cwd, home, state: realPathOf(state) };
}
