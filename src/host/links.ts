import { posix } from 'node:path';
import type { Host } from '../core/host.ts';
import { hostPath } from '../util/index.ts';

/** The paths that a change to `path` may reach: writing changes what a link leads to, and removing takes the link itself. */
export async function bothEnds({ path, realPath }: { path: string; realPath?: string }, host: Host): Promise<string[]> {
  if (path === realPath) return [path];
  return [realPath ?? path, posix.join(await host.realPath(hostPath.dirname(path)), hostPath.basename(path))];
}
