import { dirname, join, relative } from 'node:path';
import { makePrivateFolder } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { formatBytes, isWithin } from '../../../util/index.ts';
import { quoted, relocated } from './names.ts';
import { PluginStore } from './store.ts';

const MAX_FILES = 50_000;
const MAX_BYTES = 512 * 1024 * 1024;
const MAX_DEPTH = 40;

/** Copies a folder into the store for `keep`, and removes the copy again unless that says true. */
export async function withCopy(
  folder: string,
  boundary: string,
  context: Context,
  keep: (copy: string, path: string) => Promise<boolean>,
): Promise<boolean> {
  const store = new PluginStore(context.local, context.setup);
  const copy = store.newCopy();
  let isKept = false;
  try {
    await copyTree(await context.local.realPath(folder), store.pathOf(copy), boundary, context);
    isKept = await keep(copy, store.pathOf(copy));
    return isKept;
  } catch (error) {
    throw relocated(error, store.pathOf(copy), `${folder}/`);
  } finally {
    if (!isKept) await store.discard(copy);
  }
}

/** A link within the folder stays a link. One to elsewhere in `boundary` becomes what it leads to; any other is an error. */
async function copyTree(top: string, destination: string, boundary: string, context: Context): Promise<void> {
  const { local: host, signal, setup } = context;
  let [files, bytes] = [0, 0];

  async function copy(path: string, to: string, depth: number): Promise<void> {
    signal.throwIfAborted();
    const real = await host.realPath(path);
    if (!isWithin(boundary, real)) throw new Error(`The link ${quoted(relative(top, path))} leads out of its folder.`);
    if (real !== path && isWithin(top, real))
      return host.makeLink(to, relative(dirname(to), join(destination, relative(top, real))) || '.');
    const { kind, size = 0, mode = 0 } = (await host.stat(real)) ?? {};
    files += 1;
    bytes += size;
    if (files > MAX_FILES || bytes > MAX_BYTES || depth > MAX_DEPTH)
      throw new Error(`It is over ${MAX_FILES} files, ${formatBytes(MAX_BYTES)} or ${MAX_DEPTH} folders deep.`);
    if (kind === 'file') {
      const content = await host.readFile(real);
      await (mode & 0o111 ? host.writeFile(to, content, 0o700) : host.writeQuickly(to, content));
    } else if (kind === 'folder' && real !== setup.state) {
      makePrivateFolder(to);
      // An interrupt is noticed only between turns of the event loop.
      await new Promise(setImmediate);
      for (const { name } of await host.list(real))
        if (name !== '.git') await copy(join(real, name), join(to, name), depth + 1);
    }
  }

  if ((await host.stat(top))?.kind !== 'folder')
    throw new Error(`There is no folder ${relative(boundary, top) || top}.`);
  await copy(top, destination, 0);
}
