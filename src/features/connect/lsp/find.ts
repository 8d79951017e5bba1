// Finds a server's root and its program by looking at files. Nothing of the project's is run.
import { dirname, join, resolve } from 'node:path';
import type { Host, Setup } from '../../../plugin/index.ts';
import { decodeSaved, isObject, isWithin, tryParseJson } from '../../../util/index.ts';
import { isFile, pathFolders } from '../shared/programs.ts';
import type { Definition } from './definitions.ts';

const IN_PROJECT = ['node_modules/.bin', '.venv/bin', 'venv/bin'];
const AT_HOME = ['go/bin', '.cargo/bin'];

async function filesAmong(paths: string[], host: Host): Promise<string[]> {
  const answers = await Promise.all(paths.map((path) => isFile(path, host)));
  return paths.filter((_path, at) => answers[at]);
}

/** From `folder` up to the top of its project. A folder outside, such as a library's, goes with the session's own. */
function foldersUpFrom(folder: string, setup: Setup): string[] {
  const top = [setup.root, ...setup.folders].find((candidate) => isWithin(candidate, folder));
  if (!top) return foldersUpFrom(setup.cwd, setup);
  return folder === top ? [top] : [folder, ...foldersUpFrom(dirname(folder), setup)];
}

export async function findRoot(definition: Definition, file: string, host: Host, setup: Setup): Promise<string> {
  if (definition.workspaceFolder) return resolve(setup.root, definition.workspaceFolder);
  const folders = foldersUpFrom(dirname(file), setup);
  const own = folders.filter(
    (folder, at) => at === folders.length - 1 || !/\/(?:node_modules|site-packages)\//.test(folder),
  );
  const markers = definition.rootMarkers.flatMap((marker) =>
    own.map((folder) => ({ folder, path: join(folder, marker) })),
  );
  const [first] = await filesAmong(
    markers.map(({ path }) => path),
    host,
  );
  return markers.find(({ path }) => path === first)?.folder ?? folders.at(-1) ?? setup.root;
}

/** The command line of the first program that is installed: in the project, on the PATH, or where Go and Rust put it. */
export async function findProgram(
  { programs, env }: Definition,
  root: string,
  host: Host,
  setup: Setup,
): Promise<string[] | undefined> {
  const { home } = await host.machine();
  const local = foldersUpFrom(root, setup).flatMap((folder) => IN_PROJECT.map((bin) => join(folder, bin)));
  const global = [...(await pathFolders(host, env?.PATH)), ...AT_HOME.map((bin) => join(home, bin))];
  for (const bins of [local, global]) {
    for (const { command, args, needsTypeScript7 } of programs) {
      const named = command.startsWith('~/') ? join(home, command.slice(2)) : resolve(setup.root, command);
      for (const program of await filesAmong(
        command.includes('/') ? [named] : bins.map((bin) => join(bin, command)),
        host,
      ))
        if (!needsTypeScript7 || (await isTypeScript7(program, host))) return [program, ...args];
    }
  }
  return undefined;
}

async function isTypeScript7(tsc: string, host: Host): Promise<boolean> {
  // npm links to the package's own script. pnpm writes a script beside the package.
  const manifests = [join(await host.realPath(tsc), '../../package.json'), join(tsc, '../../typescript/package.json')];
  for (const path of manifests) {
    const manifest = (await isFile(path, host)) && tryParseJson(decodeSaved(await host.readFile(path)));
    if (isObject(manifest)) return Number.parseInt(String(manifest.version), 10) >= 7;
  }
  return false;
}

export const howToInstall = ({ install, programs, source }: Definition): string =>
  install ? `Install it with: ${install}` : `Install ${programs[0]?.command}, or correct its command in ${source}.`;
