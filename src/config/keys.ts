import { join } from 'node:path';
import type { Places } from './places.ts';
import { readStored, writeStored } from './stored.ts';

/** A key is filed under the server that it was given for, so that it can't be sent to another. */
const keyPath = ({ state }: Places, url: URL): string =>
  join(state, 'keys', `${url.origin.replace(/[^\w.-]+/g, '_')}.json`);

export function storedKey(places: Places, url: URL): string | undefined {
  const stored = readStored(keyPath(places, url));
  return stored?.origin === url.origin && typeof stored.key === 'string' ? stored.key : undefined;
}

/** Gives the path of the file, which only its owner can read. */
export function storeKey(places: Places, url: URL, key: string): string {
  const path = keyPath(places, url);
  writeStored(path, { origin: url.origin, key });
  return path;
}
