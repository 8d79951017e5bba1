import { dirname, join } from 'node:path';
import { makePrivateFolder, writeWhole } from '../host/files.ts';
import type { Places } from './places.ts';
import { readStored, writeStored } from './stored.ts';

export interface Credentials {
  apiKey?: string;
  /** Sent as a Bearer token whatever the protocol. */
  authToken?: string;
}

/** A key is filed under the server that it was given for, so that it can't be sent to another. */
const keyPath = ({ state }: Places, url: URL): string =>
  join(state, 'keys', `${url.origin.replace(/[^\w.-]+/g, '_')}.json`);

export function storedKey(places: Places, url: URL): Credentials {
  const stored = readStored(keyPath(places, url));
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return stored?.origin === url.origin ? { apiKey: text(stored.key), authToken: text(stored.token) } : {};
}

/** Gives the path of the file, which only its owner can read, and which git ignores whatever the folders above say. */
export function storeKey(places: Places, url: URL, { apiKey, authToken }: Credentials): string {
  const path = keyPath(places, url);
  makePrivateFolder(dirname(path));
  writeWhole(join(dirname(path), '.gitignore'), '*\n');
  writeStored(path, { origin: url.origin, key: apiKey, token: authToken });
  return path;
}
