import type { Host } from '../core/host.ts';
import { decodeSaved } from '../util/index.ts';

/** A regular file's text. `undefined` when it is missing, unreadable or over `maxBytes`, so that no pipe or huge file can stall the caller. */
export async function readSmallText(path: string, host: Host, maxBytes: number): Promise<string | undefined> {
  const info = await host.stat(path).catch(() => undefined);
  if (info?.kind !== 'file' || info.size > maxBytes) return undefined;
  return host.readFile(path).then(decodeSaved, () => undefined);
}
