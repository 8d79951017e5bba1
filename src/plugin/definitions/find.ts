// Where skills, commands and agents are kept, and the reading of those folders.

import { posix } from 'node:path';
import { OWN_FOLDER } from '../../config/places.ts';
import { heeds } from '../../config/scopes.ts';
import type { FolderEntry, Host, PathStatus } from '../../core/host.ts';
import { isFar } from '../../core/remote.ts';
import type { Setup } from '../../core/setup.ts';
import type { Plugin } from '../../runtime/checkup.ts';
import { decodeText } from '../../tools/files/encoding.ts';
import { decodeSaved, formatBytes, hostPath, isWithin, messageOf } from '../../util/index.ts';

export const DEFINITION_FOLDERS = [OWN_FOLDER, '.claude', '.agents'];
const MAX_FILE_BYTES = 256 * 1024;
const MAX_DEPTH = 4;
/** Of the files and folders under one place. */
const MAX_ENTRIES = 2000;

/** A folder that holds skills, commands or agents. A plugin's may also be one of them. */
export interface Place {
  path: string;
  kind: 'skill' | 'command' | 'agent';
  scope: 'user' | 'project' | 'plugin';
  plugin?: Plugin;
  /** The subfolder that it belongs to, from the project. It counts only once work has reached that. */
  package?: string;
}

export interface DefinitionFile {
  place: Place;
  /** The names that lead to it from its place, the last being its own. */
  trail: string[];
  path: string;
  /** These two have their links resolved. */
  realPath: string;
  folder: string;
  /** Where the link leads by which it lies outside the project that names it. */
  outside?: string;
}

export type Broken = DefinitionFile & { fault: string };

/** In the order of their precedence: by kind, and the user's before the project's, the nearest first. */
export function placesOf(
  kinds: readonly Place['kind'][],
  { cwd, top, home, state, claude, folders, readsUserFiles, skippedScopes, remote }: Setup,
  plugins: readonly Plugin[],
): Place[] {
  const upwards = (folder: string): string[] =>
    folder === top || !isWithin(top, folder) ? [top] : [folder, ...upwards(hostPath.dirname(folder))];
  const under = (folder: string, names: string[]): string[] => names.map((name) => posix.join(folder, name));
  const users = [state, claude, posix.join(home, '.agents')];
  const projects = [...new Set([...upwards(cwd), ...folders])]
    .flatMap((folder) => under(folder, DEFINITION_FOLDERS))
    .filter((folder) => remote || !users.includes(folder));
  return kinds.flatMap((kind): Place[] => [
    ...(readsUserFiles ? (['user', 'project'] as const) : [])
      .filter((scope) => heeds({ skippedScopes }, scope))
      .flatMap((scope) => (scope === 'user' ? users : projects).map((at) => ({ path: `${at}/${kind}s`, kind, scope }))),
    ...plugins.flatMap((plugin) => plugin[`${kind}s`].map((path): Place => ({ path, kind, scope: 'plugin', plugin }))),
  ]);
}

/** A file or folder on the way down from a place. */
type Stop = Omit<DefinitionFile, 'folder'>;

/** All that a place holds. It never rejects: what can't be read is given with its fault. */
export async function findDefinitions<Definition>(
  place: Place,
  workspace: Host,
  setup: Setup,
  parse: (file: DefinitionFile, text: string) => Promise<Definition>,
): Promise<(Definition | Broken)[]> {
  const host = place.scope === 'project' ? workspace : (setup.remote?.local ?? workspace);
  const found: (Definition | Broken)[] = [];
  const visited = new Set<string>();
  const fail = (stop: Stop, error: unknown): void =>
    void found.push({ ...stop, folder: hostPath.dirname(stop.realPath), fault: messageOf(error) });

  async function followed(stop: Stop): Promise<Stop> {
    const realPath = await host.realPath(stop.path);
    const leaves = place.scope === 'project' && ![setup.top, ...setup.folders].some((top) => isWithin(top, realPath));
    return { ...stop, realPath, outside: stop.outside ?? (leaves ? realPath : undefined) };
  }

  async function read(stop: Stop, folder: string, known?: PathStatus): Promise<void> {
    const info = known ?? (await host.stat(stop.realPath));
    if (info?.kind !== 'file') throw new Error(info ? 'it is not a file' : 'it is a link to nothing');
    if (info.size > MAX_FILE_BYTES) throw new Error(`it is over ${formatBytes(MAX_FILE_BYTES)}`);
    const bytes = await host.readFile(stop.realPath);
    let text: string | undefined = decodeSaved(bytes);
    // Telling other encodings from binary data is slow, and seldom needed.
    if (text.includes('\ufffd') || text.includes('\0')) text = (await decodeText(bytes))?.text.toWellFormed();
    if (text === undefined) throw new Error('it is not text');
    found.push(await parse({ ...stop, folder }, text.replace(/\r\n?/g, '\n')));
  }

  async function enter(folder: Stop): Promise<void> {
    if (visited.has(folder.realPath)) return;
    visited.add(folder.realPath);
    // The usual case needs no listing.
    const usual = { ...folder, path: `${folder.path}/SKILL.md`, realPath: `${folder.realPath}/SKILL.md` };
    const [status] = place.kind === 'skill' && folder.trail.length > 0 ? await host.inspect([usual.realPath]) : [];
    if (status?.kind === 'file') return read(usual, folder.realPath, status).catch((error) => fail(usual, error));

    const entries = (await host.list(folder.realPath)).sort((a, b) => (a.name < b.name ? -1 : 1));
    const isManifest = (name: string): boolean => place.kind === 'skill' && name.toLowerCase() === 'skill.md';
    const manifest = entries.find(({ name }) => isManifest(name));
    // A stray one at the top must not hide the skills beside it.
    const isSkill = manifest && (folder.trail.length > 0 || place.plugin);
    if (!isSkill && isFar(setup, place.scope)) await fetchAhead(folder.realPath, entries, place, host);
    for (const { name, kind } of isSkill ? [manifest] : entries) {
      const isFile = isManifest(name) || (place.kind !== 'skill' && kind !== 'folder' && /\.md$/i.test(name));
      const isWay = kind !== 'file' && folder.trail.length < MAX_DEPTH && name !== 'node_modules';
      if (name.startsWith('.') || !(isFile || isWay)) continue;
      if (visited.size + found.length >= MAX_ENTRIES) throw new Error(`it is past the first ${MAX_ENTRIES} entries`);
      let stop: Stop = {
        ...folder,
        trail: isManifest(name) ? folder.trail : [...folder.trail, isFile ? name.slice(0, -3) : name],
        path: `${folder.path}/${name}`,
        realPath: `${folder.realPath}/${name}`,
      };
      try {
        if (kind === 'link') stop = await followed(stop);
        const target = kind === 'link' && !isFile ? (await host.stat(stop.realPath))?.kind : kind;
        if (isFile) await read(stop, folder.realPath);
        else if (target === 'folder') await enter(stop);
        else if (!target) throw new Error('it is a link to nothing');
      } catch (error) {
        fail(stop, error);
      }
    }
  }

  let top: Stop = { place, trail: [], path: place.path, realPath: place.path };
  try {
    // Most places don't exist, and this is the cheapest way to learn so.
    const [isThere] = await host.inspect([place.path]);
    const kind = isThere && (await host.stat(place.path))?.kind;
    if (kind) top = await followed(top);
    if (kind === 'folder') await enter(top);
    else if (kind === 'file' && place.plugin) await read(top, hostPath.dirname(top.realPath));
  } catch (error) {
    fail(top, error);
  }
  return found;
}

/** What in the project's places needs trust, by folder. What was read is handed over, so that it is what gets used. */
export async function trustItemsIn<Found>(
  places: readonly Place[],
  setup: Setup,
  find: (place: Place) => Promise<Found[]>,
  itemsOf: (found: Found) => string[],
): Promise<Record<string, string[]>> {
  const byFolder: Record<string, string[]> = {};
  const projects = places.filter(({ scope }) => scope === 'project');
  const all = await Promise.all(projects.map(find));
  for (const [at, place] of projects.entries()) {
    const found = all[at] ?? [];
    setup.handover.set(place.path, found);
    const items = new Set(found.flatMap(itemsOf));
    if (items.size > 0) byFolder[hostPath.relative(setup.root, place.path)] = [...items];
  }
  return byFolder;
}

/** A far host sends a file with the first answer about its path, so this saves two round trips for each. */
function fetchAhead(folder: string, entries: FolderEntry[], { kind }: Place, host: Host): Promise<unknown> {
  const paths = entries
    .slice(0, MAX_ENTRIES)
    .map(({ name }) => `${folder}/${name}${kind === 'skill' ? '/SKILL.md' : ''}`);
  return Promise.allSettled(paths.filter((path) => /\.md$/i.test(path)).map((path) => host.realPath(path)));
}
