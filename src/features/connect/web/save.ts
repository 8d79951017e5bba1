import { assertUnmoved, effectOn, locate, MAX_WHOLE_BYTES } from '../../../plugin/files.ts';
import type { Context, PathEffect } from '../../../plugin/index.ts';
import { formatBytes, hashOf } from '../../../util/index.ts';
import type { Download } from './download.ts';

export interface Destination {
  label: string;
  effect: PathEffect;
  /** Gives a report for the model. */
  save(download: Download): Promise<string>;
}

/** As with `Write`, a file that is there is replaced only if the model has seen what it now holds. */
export async function destinationAt(path: string, context: Context): Promise<Destination> {
  const { workspace } = context;
  const location = await locate(path, context);
  const { realPath, label } = location;
  const assertFree = async (): Promise<void> => {
    const info = await workspace.stat(realPath);
    if (path.endsWith('/') || (info && info.kind !== 'file'))
      throw new Error(`${label} is not a file. Name one to save to.`);
    if (!info) return;
    if ((info.mode & 0o222) === 0) throw new Error(`${label} is read-only, and was left as it is.`);
    const isKnown =
      info.size <= MAX_WHOLE_BYTES && hashOf(await workspace.readFile(realPath)) === context.log.seenHash(realPath);
    if (info.size > 0 && !isKnown)
      throw new Error(`${label} exists. Read it first to replace it, or choose another name.`);
  };
  await assertFree();
  return {
    label,
    effect: { ...effectOn(location, 'write'), isIncidental: true },
    async save({ url, bytes }) {
      await assertUnmoved(location, context);
      await assertFree();
      await workspace.writeFile(realPath, bytes);
      return `Saved ${url.href} as ${label} (${formatBytes(bytes.length)}).`;
    },
  };
}
