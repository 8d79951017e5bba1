import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** A path in the folder for large downloads. It is outside the repository, so that every clone shares it. */
export function cached(name) {
  const { LIVE_CACHE, XDG_CACHE_HOME } = process.env;
  const folder = resolve(LIVE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'harness-code-live'));
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}
