// Finds the modules that hold extensions, without running any.

import { basename, dirname, extname, join } from 'node:path';
import { type Host, localCwd, type Plugin, type Setup } from '../../../plugin/index.ts';
import { sourceThatSets } from '../../../plugin/settings.ts';
import { absolutePath, distinct } from '../../../util/index.ts';
import { fingerprintOf } from './fingerprint.ts';
import { foldersOf, PROJECT_FOLDER } from './places.ts';

const ENDINGS = ['.mjs', '.js', '.mts', '.ts'];

export interface Module {
  /** Its file's or folder's, after its plugin's if it has one. */
  name: string;
  path: string;
  /** The file or folder that a reload watches for changes. */
  watched: string;
  /** Why it may not be run. */
  obstacle?: string;
  /** Managed settings name it, or its plugin. */
  isManaged?: boolean;
  /** Managed settings are the obstacle. */
  isBanned?: boolean;
  /** Trust is the obstacle, and the user is told of that with the other settings that wait. */
  awaitsTrust?: boolean;
}

/** The one that `path` is: a file, or a folder with an index. */
export async function moduleAt(host: Host, path: string): Promise<Module | undefined> {
  const kind = (await host.stat(path))?.kind;
  if (kind === 'file' && ENDINGS.includes(extname(path)) && !/\.d\.m?ts$/.test(path))
    return { name: basename(path, extname(path)), path, watched: path };
  for (const index of kind === 'folder' ? ENDINGS.map((ending) => join(path, `index${ending}`)) : [])
    if (await host.stat(index)) return { name: basename(path), path: index, watched: path };
  return undefined;
}

/** A name that starts with `_` or `.` is passed over, so that helpers can lie beside extensions. */
async function modulesIn(host: Host, folder: string | undefined): Promise<Module[]> {
  if (!folder || (await host.stat(folder))?.kind !== 'folder') return [];
  const names = (await host.list(folder)).flatMap(({ name }) => (/^[_.]/.test(name) ? [] : name)).sort();
  const modules = await Promise.all(names.map((name) => moduleAt(host, join(folder, name)).catch(() => undefined)));
  return modules.flatMap((module) => (module ? { ...module, watched: folder } : []));
}

async function modulesAt(host: Host, path: string): Promise<Module[]> {
  const module = await moduleAt(host, path);
  const modules = module ? [module] : await modulesIn(host, path);
  return modules.length > 0
    ? modules
    : [{ name: basename(path), path, watched: path, obstacle: `${path} holds no module.` }];
}

/** The project's modules, and what the user must have trusted for them to run as they now are. */
export async function projectCode(host: Host, setup: Setup): Promise<{ modules: Module[]; item?: string }> {
  const { project } = foldersOf(setup);
  const modules = await modulesIn(host, project).catch(() => []);
  const fingerprint = project && modules.length > 0 && (await fingerprintOf(host, project));
  const names = modules.map(({ name }) => name).join(', ');
  return { modules, item: fingerprint ? `code that runs inside harness: ${names} (${fingerprint})` : undefined };
}

const UNTRUSTED = 'It waits for trust. Read it, and run "harness trust".';

/** Of two with one name, the one that may run counts, and then the user's. */
export async function discover(host: Host, setup: Setup, plugins: readonly Plugin[]): Promise<Module[]> {
  const modules = await modulesIn(host, foldersOf(setup).user);
  for (const { scope, source, values, isManaged } of setup.layers) {
    // Trust in a project's setting would outlast a change to the code.
    const obstacle = scope === 'project' || scope === 'local' ? `Move it to ${PROJECT_FOLDER}.` : undefined;
    const base = obstacle ? setup.root : scope === 'run' && !isManaged ? localCwd(setup) : dirname(source);
    for (const path of Array.isArray(values.extensions) ? values.extensions : []) {
      const named = await modulesAt(host, absolutePath(String(path), base, setup.home));
      modules.push(
        ...named.map((module) => ({
          obstacle: obstacle && `A project's settings can't name code. ${obstacle}`,
          ...module,
          isManaged,
        })),
      );
    }
  }
  for (const { name, extensions = [], isManaged } of plugins) {
    for (const path of extensions)
      modules.push(
        ...(await modulesAt(host, path)).map((module) => ({ ...module, name: `${name}:${module.name}`, isManaged })),
      );
  }
  const { modules: projects, item } = await projectCode(host, setup);
  const unchecked = { obstacle: `${PROJECT_FOLDER} is too large to be checked, or can't be read.` };
  const state = !item ? unchecked : setup.isTrusted(item) ? {} : { obstacle: UNTRUSTED, awaitsTrust: true };
  modules.push(...projects.map((module) => ({ ...module, ...state })));
  return underPolicy([...modules.filter((module) => !module.obstacle), ...modules], setup);
}

/** One of each name, an administrator's first. An extension can do all that a hook can, so it is banned with hooks. */
export function underPolicy(modules: readonly Module[], { layers }: Setup): Module[] {
  const source = sourceThatSets(layers, 'allowManagedHooksOnly');
  const ban = source && {
    obstacle: `It is off, by allowManagedHooksOnly in ${source}.`,
    isBanned: true,
    awaitsTrust: false,
  };
  const others = modules.filter(({ isManaged }) => !isManaged).map((module) => (ban ? { ...module, ...ban } : module));
  return distinct([...modules.filter(({ isManaged }) => isManaged), ...others]);
}
