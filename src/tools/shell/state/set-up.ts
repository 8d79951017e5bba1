// What the user's own shell has once it has read its start-up files.

import { posix } from 'node:path';
import { heeds } from '../../../config/scopes.ts';
import type { Context } from '../../../core/context.ts';
import type { Host } from '../../../core/host.ts';
import { unlessAborted } from '../../../util/index.ts';
import type { Definitions, UserShell } from './definitions.ts';
import { launchEnvironment } from './launch-environment.ts';

/** By workspace, so that a session and its children share one result. */
const setUps = new WeakMap<Host, Promise<Definitions>>();

/** The definitions from the user's start-up files. They are read once, on first need. */
export function setUpOf(context: Context): Promise<Definitions> {
  const setUp = setUps.get(context.workspace) ?? read(context).catch((): Definitions => new Map());
  setUps.set(context.workspace, setUp);
  return unlessAborted(setUp, context.signal);
}

async function read(context: Context): Promise<Definitions> {
  const shell = context.setup.readsUserFiles && heeds(context.setup, 'user') ? await findShell(context) : undefined;
  return shell?.files.length ? (await import('./snapshot.ts')).takeSnapshot(shell, context) : new Map();
}

async function findShell(context: Context): Promise<UserShell | undefined> {
  const { CLAUDE_CODE_SHELL, SHELL, ZDOTDIR, XDG_CONFIG_HOME } = launchEnvironment(context);
  const { home, shell } = await context.workspace.machine();
  const program = CLAUDE_CODE_SHELL || SHELL || shell;
  const kind = (['bash', 'zsh', 'fish'] as const).find((name) => posix.basename(program).startsWith(name));
  if (!kind) return undefined;
  const fishFolder = `${XDG_CONFIG_HOME || `${home}/.config`}/fish`;
  const snippets = kind === 'fish' ? await context.workspace.list(`${fishFolder}/conf.d`).catch(() => []) : [];
  const paths = {
    bash: ['.bash_profile', '.bash_login', '.profile', '.bashrc'].map((name) => `${home}/${name}`),
    zsh: ['.zshenv', '.zprofile', '.zshrc'].map((name) => `${ZDOTDIR || home}/${name}`),
    fish: ['fish_variables', ...snippets.map(({ name }) => `conf.d/${name}`), 'config.fish'].map(
      (name) => `${fishFolder}/${name}`,
    ),
  }[kind];
  const found = await context.workspace.inspect(paths);
  return { kind, program, files: paths.filter((_, at) => found[at]) };
}
