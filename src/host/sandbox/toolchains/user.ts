import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { attempt } from '../../../util/index.ts';
import type { Environment } from '../../supervisor.ts';

const MAX_FILE_BYTES = 32 * 1024 * 1024;

/** Where the user's tools keep things outside the sandbox. */
export class User {
  readonly env: Environment;
  readonly home: string;

  constructor(env: Environment) {
    this.env = env;
    this.home = env.HOME ?? homedir();
  }

  /** A path as a setting spells it. */
  path(path: string): string {
    return resolve(this.home, path.replace(/^(?:~|\$\{(?:user\.home|(?:env\.)?HOME)\})\//, ''));
  }

  config(path: string): string {
    return join(this.path(this.env.XDG_CONFIG_HOME || '.config'), path);
  }

  cache(path: string): string {
    return join(this.path(this.env.XDG_CACHE_HOME || '.cache'), path);
  }

  data(path: string): string {
    return join(this.path(this.env.XDG_DATA_HOME || '.local/share'), path);
  }

  variables(names: RegExp): string[] {
    return Object.entries(this.env).flatMap(([name, value]) => (value && names.test(name) ? value : []));
  }
}

/** Empty for what is not a regular file of a sensible size: a pipe in a project would never end. */
export function textOf(path: string): string {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return (stats?.isFile() && stats.size <= MAX_FILE_BYTES && attempt(() => readFileSync(path, 'utf8'))) || '';
}

/** The first group of each match. */
export const captured = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, group = '']) => group);

/** The values of some keys, in a file of `key = value` or `key: value` lines. A value goes on in indented addresses. */
export function valuesIn(text: string, keys: RegExp): string[] {
  const line = String.raw`^[ \t]*["']?(?:${keys.source})["']?[ \t=:]+(\[[^\]]*\]|.*(?:\r?\n[ \t]+\w+://.*)*)`;
  return captured(text, new RegExp(line, 'gm')).map((value) => value.trim().replace(/^(["'])(.*)\1.*$/, '$2'));
}

export const entriesOf = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
