// The model's tools reach only the project's machine, so a skill of this one takes its files there.
import { join, posix, relative } from 'node:path';
import type { Context, Host } from '../../../plugin/index.ts';
import { formatBytes, hashOf, isWithin } from '../../../util/index.ts';
import type { Skill } from './skill.ts';

const MAX_ENTRIES = 500;
const MAX_BYTES = 10 * 1024 * 1024;

interface Bundle {
  files: { name: string; bytes: Uint8Array; mode: number }[];
  isWhole: boolean;
}

/** The skill, with the paths of a copy under `copies`. A plugin goes whole only if the skill names its folder. */
export async function withFarCopy(skill: Skill, copies: string, { local, workspace, ui }: Context): Promise<Skill> {
  const { place, folder, body, allow } = skill;
  const { plugin } = place;
  const namesRoot = [body, ...allow].some((text) => text.includes('CLAUDE_PLUGIN_ROOT'));
  const root = namesRoot && plugin?.variables.CLAUDE_PLUGIN_ROOT;
  if (!root && place.kind !== 'skill') return skill;

  const top = root ? await local.realPath(root) : folder;
  const { files, isWhole } = await bundleOf(top, local);
  if (!isWhole)
    ui.warnOnce(
      `Only part of ${top} was copied to the project's machine: the limit is ${MAX_ENTRIES} files and ${formatBytes(MAX_BYTES)}.`,
    );
  // Named by its content, so that sessions share a copy and none changes under another.
  const digest = hashOf(JSON.stringify(files.map(({ name, bytes, mode }) => [name, hashOf(bytes), mode])));
  const copy = posix.join(copies, digest.slice(0, 16));
  const present = await workspace.inspect(files.map(({ name }) => `${copy}/${name}`));
  await Promise.all(
    files.map(({ name, bytes, mode }, at) => present[at] ?? workspace.writeFile(`${copy}/${name}`, bytes, mode)),
  );

  const moved = (path: string): string =>
    isWithin(top, path) ? posix.join(copy, relative(top, path).replaceAll('\\', '/')) : path;
  const copied = { ...skill, folder: moved(folder), path: moved(skill.realPath) };
  if (!root) return copied;
  const variables = { ...plugin.variables, CLAUDE_PLUGIN_ROOT: copy };
  return { ...copied, place: { ...place, plugin: { ...plugin, variables } } };
}

/** Hidden files may hold keys, links may lead anywhere, and packages are built for this machine: they all stay. */
async function bundleOf(top: string, local: Host): Promise<Bundle> {
  const bundle: Bundle = { files: [], isWhole: true };
  const names = [''];
  let room = MAX_BYTES;
  for (const name of names) {
    const path = join(top, name);
    const [status] = await local.inspect([path]);
    if (status?.kind === 'folder') {
      const inner = (await local.list(path)).map((entry) => entry.name).filter((it) => !/^\.|^node_modules$/.test(it));
      bundle.isWhole &&= names.length + inner.length <= MAX_ENTRIES;
      names.push(
        ...inner
          .sort()
          .slice(0, MAX_ENTRIES - names.length)
          .map((it) => posix.join(name, it)),
      );
    } else if (status?.kind === 'file' && status.size > room) bundle.isWhole = false;
    else if (status?.kind === 'file') {
      room -= status.size;
      bundle.files.push({ name, bytes: await local.readFile(path), mode: status.mode & 0o700 });
    }
  }
  return bundle;
}
