import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder, unlessAbsent, writeWhole } from '../host/files.ts';
import { attempt } from '../util/index.ts';
import type { Places } from './places.ts';
import { readStored, writeStored } from './stored.ts';

export interface Credentials {
  apiKey?: string;
  /** Sent as a Bearer token whatever the protocol. */
  authToken?: string;
}

/** A key is filed under the server that it was given for, so that it can't be sent to another. */
export const keyPath = ({ state }: Places, url: URL, prefix = ''): string =>
  join(state, 'keys', `${prefix}${url.origin.replace(/[^\w.-]+/g, '_')}.json`);

export function storedKey(places: Places, url: URL): Credentials {
  const stored = readStored(keyPath(places, url));
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  return stored?.origin === url.origin ? { apiKey: text(stored.key), authToken: text(stored.token) } : {};
}

/** Gives the path of the file, which only its owner can read, and which git ignores whatever the folders above say. */
export function storeKey(places: Places, url: URL, { apiKey, authToken }: Credentials): string {
  const path = keyPath(places, url);
  makeKeyFolder(path);
  writeStored(path, { origin: url.origin, key: apiKey, token: authToken });
  return path;
}

export function makeKeyFolder(keyFile: string): void {
  makePrivateFolder(dirname(keyFile));
  writeWhole(join(dirname(keyFile), '.gitignore'), '*\n');
}

/** Says whether there was one. The file is not read, so a damaged one goes too. */
export function removeKeyFile(path: string): boolean {
  return unlessAbsent(() => rmSync(path) ?? true) ?? false;
}

export const removeKey = (places: Places, url: URL): boolean => removeKeyFile(keyPath(places, url));

/** The servers that have a key stored. */
export function originsWithKeys({ state }: Places): string[] {
  const names = unlessAbsent(() => readdirSync(join(state, 'keys'))) ?? [];
  const origins = names.map((name) => attempt(() => readStored(join(state, 'keys', name))?.origin));
  return origins.filter((origin) => typeof origin === 'string');
}
