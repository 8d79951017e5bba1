// Makes a program's name resolve to the user's own program, whatever the model has put on the PATH.
import type { Confinement } from '../../../core/confinement.ts';
import type { Context } from '../../../core/context.ts';
import { isWithin, shellQuoted } from '../../../util/index.ts';
import { launchEnvironment } from './launch-environment.ts';
import { BUILTINS, isStandard, WRAPPERS } from './names.ts';

/** What git and its hooks start by name, besides the standard tools. */
const GITS_HELPER = /^(?:git-.*|(?:ba|da|z)?sh|gpg2?|ssh(?:-keygen)?)$/;

/**
 * Statements that tie each of `programs` to where `own`, the user's PATH, has it outside the project. What they start in
 * turn, such as a hook, is looked up on `path` and so finds an activated environment, unless that shadows a standard tool.
 */
export async function pinPrograms(
  programs: readonly string[],
  { path, own }: { path: string; own: string },
  confinement: Confinement | undefined,
  context: Context,
): Promise<string[]> {
  const { workspace, setup, scratch } = context;
  const { shell, platform } = await workspace.machine();
  // Git's shell spells the PATH in a way of its own, and starts with its own tools in front.
  if (platform === 'win32') return ['PATH=/mingw64/bin:/usr/bin:$PATH'];
  const { writable = [], temp = [], cache = [] } = confinement ?? {};
  const open = [setup.folders, scratch, writable, temp, cache].flat();
  const launched = (launchEnvironment(context).PATH ?? '').split(':');
  const isSafe = async (place: string, folder = place): Promise<boolean> => {
    // The sandbox has a /tmp of its own, but for what was on the PATH from the start.
    if (!place.startsWith('/') || (confinement && isWithin('/tmp', folder) && !launched.includes(folder))) return false;
    const real = await workspace.realPath(place).catch(() => undefined);
    return real !== undefined && !open.some((top) => isWithin(top, place) || isWithin(top, real));
  };
  const safe = await filtered((own || '/usr/bin:/bin').split(':'), isSafe);
  if (!/bash[^/]*$/.test(shell)) return [`PATH=${shellQuoted(safe.join(':') || '/dev/null')}`];

  const pin = async (name: string): Promise<string> => {
    const [folder = '/dev/null'] = await filtered(safe, async (each) => {
      const info = await workspace.stat(`${each}/${name}`).catch(() => undefined);
      return info?.kind === 'file' && (info.mode & 0o111) !== 0 && isSafe(`${each}/${name}`, each);
    });
    return `hash -p ${shellQuoted(`${folder}/${name}`)} ${shellQuoted(name)}`;
  };
  const startsOthers = programs.some(
    (name) => WRAPPERS.has(name) || (!confinement && /^(?:git|rg|diff|sort)$/.test(name)),
  );
  const mustGoLast = async (folder: string): Promise<boolean> => {
    if (safe.includes(folder)) return false;
    if (startsOthers || !folder.startsWith('/')) return true;
    const entries = await workspace.list(folder).catch(() => undefined);
    return entries?.some(({ name }) => isStandard(name) || GITS_HELPER.test(name)) ?? true;
  };
  const folders = path.split(':');
  const last = await filtered(folders, mustGoLast);
  const ordered = new Set([...folders.filter((folder) => !last.includes(folder)), ...safe, ...last]);
  const named = programs.filter((name) => !BUILTINS.has(name) && !name.includes('/'));
  return [`export PATH=${shellQuoted([...ordered].join(':'))}`, ...(await Promise.all(named.map(pin)))];
}

async function filtered(items: readonly string[], test: (item: string) => Promise<boolean>): Promise<string[]> {
  const results = await Promise.all(items.map((item) => test(item)));
  return items.filter((_, at) => results[at]);
}
