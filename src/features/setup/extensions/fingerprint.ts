import { join } from 'node:path';
import type { Host } from '../../../plugin/index.ts';
import { hashOf } from '../../../util/index.ts';

const MAX_ENTRIES = 5000;
const MAX_BYTES = 64 * 1024 * 1024;

/** Changes when any file at or under `top` does, wherever links lead. `undefined` when it is too large or can't be read. */
export async function fingerprintOf(host: Host, top: string): Promise<string | undefined> {
  const paths = [''];
  const hashes: string[][] = [];
  let bytes = 0;
  try {
    for (const path of paths) {
      const { kind, size = 0 } = (await host.stat(join(top, path))) ?? {};
      bytes += size;
      if (paths.length > MAX_ENTRIES || bytes > MAX_BYTES) return undefined;
      if (kind === 'file') hashes.push([path, hashOf(await host.readFile(join(top, path)))]);
      if (kind !== 'folder') continue;
      const names = (await host.list(join(top, path))).map(({ name }) => name);
      paths.push(...names.sort().map((name) => join(path, name)));
    }
  } catch {
    return undefined;
  }
  return hashOf(JSON.stringify(hashes));
}
