import { dirname, join } from 'node:path';
import type { FileInfo, Host } from '../core/host.ts';
import { codeOf, hostPath } from '../util/index.ts';

/** `undefined` also for a path that may not be looked at. Rejects when the machine gives no answer. */
export const statIfAllowed = (path: string, host: Host): Promise<FileInfo | undefined> =>
  host.stat(path).catch((error: unknown) => (codeOf(error) ? undefined : Promise.reject(error)));

export async function isInRepository(path: string, host: Host): Promise<boolean> {
  const here = statIfAllowed(join(path, '.git'), host);
  return (await Promise.all([here, dirname(path) !== path && isInRepository(dirname(path), host)])).some(Boolean);
}

/** The top folder of the innermost repository that holds `folder`. */
export async function repositoryTop(folder: string, host: Host): Promise<string | undefined> {
  if (await host.stat(`${folder}/.git`).catch(() => undefined)) return folder;
  return hostPath.dirname(folder) === folder ? undefined : repositoryTop(hostPath.dirname(folder), host);
}
