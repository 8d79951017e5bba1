// In an empty project a command gets no placeholders, since scaffolders would take them for content. Whatever it puts at
// those paths that could take effect is renamed instead.
import { savedSettings } from '../../config/saved.ts';
import type { Context } from '../../core/context.ts';
import type { Host } from '../../core/host.ts';
import { outputOf } from '../../host/exec.ts';
import { runIfKilled } from '../../host/janitor.ts';
import { isTransient } from '../../host/transients.ts';
import { couldRunCode, nestedUnder } from '../../permissions/git/nested.ts';
import { displayPath, hostPath, sleep } from '../../util/index.ts';
import { asideOf, type Watch } from './git-watch.ts';

/** By then the sandbox has stopped any other process whose placeholder this one took away. */
const SETTLED_MS = 1500;
/** Takes pairs of a path and its new name. */
const RENAME = 'while [ $# -gt 0 ]; do chmod u+rwx "$(dirname "$1")"; mv "$1" "$2"; shift 2; done';
/** `find`'s test for what can't be vetted: links, unreadable files, and config files that have another hard link. */
const UNSEEN = '( -type l -o ! -perm -400 -o -type f -name config* -links +1 ) -print'.split(' ');

const renaming = (pairs: readonly string[]): string[] => ['/bin/sh', '-c', RENAME, 'sh', ...pairs];

/** Call it before the process starts. `stop` ends one that puts back what was renamed. */
export function watchSettings(paths: readonly string[], stop: () => void, { workspace, cwd }: Context): Watch {
  const folders = [...new Set(paths.map((path) => hostPath.dirname(path)))];
  const callOff = runIfKilled(renaming(paths.flatMap((path) => [path, asideOf(path)])));
  const renamed = new Set<string>();

  const disarm = async (path: string): Promise<string> => {
    const [aside, isAgain] = [asideOf(path), renamed.has(path)];
    renamed.add(path);
    if (isAgain) stop();
    await outputOf(workspace, renaming([path, aside]), { cwd: '/' });
    return `${displayPath(path, cwd)} appeared while a sandboxed command ran${isAgain ? ', again, so the command was stopped' : ''}. It could make something run outside the sandbox, so it is now ${displayPath(aside, cwd)}. The user can look it over and rename it back.`;
  };
  const look = async (): Promise<string[]> => {
    const statuses = await workspace.inspect(folders);
    const closed = folders.filter((_folder, at) => ~(statuses[at]?.mode ?? 0) & 0o700);
    if (closed.length > 0) await outputOf(workspace, ['chmod', 'u+rwx', ...closed], { cwd: '/' });
    const found = await Promise.all(paths.map((path) => activeAt(path, workspace).catch(() => [path])));
    return Promise.all(found.flat().map(disarm));
  };
  return {
    whileRunning: look,
    async afterExit() {
      const hasCompany = (await Promise.all(folders.map((folder) => workspace.isInSandboxReach(folder)))).some(Boolean);
      const told = await look();
      if (hasCompany) told.push(...(await sleep(SETTLED_MS).then(look)));
      callOff();
      return told;
    },
  };
}

/** What could take effect at a protected path: all of it, some of its files, or nothing. */
async function activeAt(path: string, host: Host): Promise<string[]> {
  const [status] = await host.inspect([path]);
  if (!status) return [];
  if (status.kind !== 'folder') return [path];
  if ((await outputOf(host, ['find', path, ...UNSEEN], { cwd: '/', statuses: [0, 1] })) !== '') return [path];
  const names = (await host.list(path)).flatMap(({ name }) => (isTransient(name) ? [] : name));
  switch (hostPath.basename(path)) {
    case '.git': {
      if (names.includes('rebase-merge') || (await couldRunCode(path, host))) return [path];
      const nested = await nestedUnder(hostPath.dirname(path), host);
      return (await Promise.all(nested.map((inner) => couldRunCode(inner, host)))).includes(true) ? [path] : [];
    }
    case '.vscode':
      return names.flatMap((name) => (/^extensions\.json$|\.disarmed-\w+$/.test(name) ? [] : `${path}/${name}`));
    case '.harness-code': {
      // The user may answer "always" to a question of this very command.
      const isOurs = async (name: string): Promise<boolean> =>
        /^\.gitignore$|\.lock$/.test(name) ||
        (name === 'config.local.json' &&
          (await host.stat(`${path}/${name}`))?.kind === 'file' &&
          savedSettings.has(Buffer.from(await host.readFile(`${path}/${name}`)).toString()));
      return (await Promise.all(names.map(isOurs))).includes(false) ? [path] : [];
    }
    default:
      return names.length > 0 ? [path] : [];
  }
}
