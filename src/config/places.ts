import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { absolutePath } from '../core/paths.ts';
import { realPathOf } from '../host/files.ts';
import { homeFolder } from '../host/local.ts';
import type { Environment } from '../host/supervisor.ts';

const OWN_FOLDER = '.harness-code';

/** Lowest first. */
export const CLAUDE_FILES = ['.claude/settings.json', '.claude/settings.local.json'];
export const LOCAL_FILE = `${OWN_FOLDER}/config.local.json`;
export const OWN_FILES = [`${OWN_FOLDER}/config.json`, LOCAL_FILE];
export const PROJECT_FILES = [...CLAUDE_FILES, ...OWN_FILES];

export interface Places {
  /** The project, with links resolved. */
  cwd: string;
  /** Where its settings are: the nearest folder in its repository that has some, or else the repository's top. */
  root: string;
  home: string;
  /** Where the user's settings, keys and sessions live. */
  state: string;
  /** Claude Code's folder for this user. */
  claude: string;
}

export function placesOf(folder: string, env: Environment): Places {
  const cwd = realPathOf(resolve(folder));
  const home = resolve(homeFolder(env));
  const state = env.HARNESS_HOME ? absolutePath(env.HARNESS_HOME, cwd, home) : join(home, OWN_FOLDER);
  const claude = absolutePath(env.CLAUDE_CONFIG_DIR || '~/.claude', cwd, home);
  return { cwd, root: rootOf(cwd, realPathOf(home)), home, state: realPathOf(state), claude };
}

function rootOf(cwd: string, home: string): string {
  let configured: string | undefined;
  for (let folder = cwd; folder !== home && folder !== dirname(folder); folder = dirname(folder)) {
    if (PROJECT_FILES.some((file) => existsSync(join(folder, file)))) configured ??= folder;
    if (existsSync(join(folder, '.git'))) return configured ?? folder;
  }
  return cwd;
}
