import type { ServiceKey } from '../../core/context.ts';
import type { Host } from '../../core/host.ts';
import { hostPath } from '../../util/index.ts';

/** How a session's commands are confined, in its present mode. */
export interface SandboxStatus {
  /** With `reading`, only those that need no approval are confined. */
  confines: 'all' | 'reading' | 'none';
  /** Why there is no sandbox. */
  fault?: string;
  canLeave: boolean;
  /** Besides the scratch folder and /tmp. */
  writable: readonly string[];
  /** The folder that confined commands see as /tmp, where they have one of their own. */
  temp?: string;
  /** With `shared` they have one localhost. Otherwise each has its own, and no host is asked about. */
  network: 'shared' | 'apart';
  /** Whether a host or a port that is not listed is put to a person. */
  asks: boolean;
  allowedDomains: readonly string[];
  deniedDomains: readonly string[];
  allowedPorts: readonly number[];
  excludedCommands: readonly string[];
  /** Where the user can open the servers that run there. */
  urls: readonly string[];
}

export const SANDBOX: ServiceKey<{
  /** Whether the mode and the settings would have every command confined. It starts no process to find out. */
  wantsAll(): boolean;
  status(): Promise<SandboxStatus>;
}> = { name: 'sandbox', isInherited: true };

/**
 * Where `path` is for a confined command, if that is in its own /tmp. A name there is the session's when it has put
 * something under it, or when the machine's /tmp has none such. `kept` are folders that the sandbox shows as they are.
 */
export async function inOwnTemp(
  path: string,
  temp: string,
  kept: readonly string[],
  host: Host,
): Promise<string | undefined> {
  if (path === '/tmp') return temp;
  const [top] = /^\/tmp\/[^/]+/.exec(path) ?? [];
  if (!top || kept.some((folder) => `${folder}/`.startsWith(`${top}/`))) return undefined;
  const placed = (inside: string): string => hostPath.resolve(temp, inside.slice('/tmp/'.length));
  const [real, own] = await host.inspect([top, placed(top)]);
  // A mount leaves an empty file or folder behind.
  const isUsed = own?.kind === 'folder' ? (await host.list(placed(top))).length > 0 : Boolean(own?.size);
  return !real || isUsed ? placed(path) : undefined;
}
