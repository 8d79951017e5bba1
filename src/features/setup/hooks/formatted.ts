// What hooks do to the files that a call has just written, as a formatter does.
import type { Context, SeenFile } from '../../../plugin/index.ts';
import { decodeSaved, displayPath, hashOf } from '../../../util/index.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;
const MAX_PATCH_CHARS = 1500;

interface Changes {
  /** The files as they now are. */
  seen: SeenFile[];
  /** For the model, one for each file that has changed. */
  reports: string[];
}

/** Call it before the hooks, and what it gives after them. */
export async function watchFiles(
  files: readonly SeenFile[],
  { workspace, cwd }: Context,
): Promise<(showsLines: boolean) => Promise<Changes>> {
  const read = async ({ realPath }: SeenFile): Promise<Uint8Array | undefined> => {
    const info = await workspace.stat(realPath).catch(() => undefined);
    const isReadable = info?.kind === 'file' && info.size <= MAX_FILE_BYTES;
    return isReadable ? workspace.readFile(realPath).catch(() => undefined) : undefined;
  };
  const written = await Promise.all(files.map(read));

  return async (showsLines) => {
    const changes: Changes = { seen: [...files], reports: [] };
    for (const [at, file] of files.entries()) {
      const [before, after] = [written[at], await read(file)];
      if (!before || !after || hashOf(before) !== file.hash || hashOf(after) === file.hash) continue;
      const path = displayPath(file.realPath, cwd);
      const { patch } = (await import('../../../plugin/files.ts')).diffOf(
        path,
        decodeSaved(before),
        decodeSaved(after),
      );
      const detail =
        showsLines && patch.length <= MAX_PATCH_CHARS ? `:\n${patch}` : '. Read the lines that you edit next.';
      changes.seen[at] = { ...file, hash: hashOf(after) };
      changes.reports.push(`A hook of the user's then changed ${path}${detail}`);
    }
    return changes;
  };
}
