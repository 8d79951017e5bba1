// Lets package managers work confined. They see the user's settings without the credentials, and write only to caches of
// the project's own: what a command left in the user's would later run outside the sandbox.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Confinement } from '../../../core/confinement.ts';
import { attempt, hashOf, isWithin } from '../../../util/index.ts';
import { makePrivateFolder } from '../../files.ts';
import type { Environment } from '../../supervisor.ts';
import { localDisk } from '../disk.ts';
import { TOOLCHAINS } from './all.ts';
import { Invocation } from './invocation.ts';
import { type Plan, SEEDER, stepsFor } from './seeds.ts';
import type { Cache, ConfigFile } from './toolchain.ts';
import { textOf, User } from './user.ts';

/** What package managers need in the sandbox. */
export interface Toolchains {
  env: Environment;
  /** Flags for bubblewrap, which come after all its other mounts. */
  mounts: string[];
  /** Runs confined, with the command as its arguments. */
  prefix: string[];
}

export interface ToolchainOptions {
  confinement: Confinement;
  argv: readonly string[];
  cwd: string;
  /** The user's, before anything is withheld. */
  env: Environment;
  /** Whether the session's proxy is there. */
  hasProxy: boolean;
  /** A folder that no confined process can reach. It is made on first use. */
  ownFolder(): string;
}

/** In the sandbox, where the user's folders are seen when the project's own have taken their place. */
const ASIDE = '/run/your-caches';
const PLANS = '/run/seeds.json';

/** The caches that have been seeded, which is done again only for a command that names a tool. */
const seeded = new Set<string>();

export async function toolchainsFor(options: ToolchainOptions): Promise<Toolchains> {
  const { confinement, argv, cwd, hasProxy } = options;
  const { cache, writable } = confinement;
  const user = new User(options.env);
  const files = TOOLCHAINS.flatMap((toolchain) => toolchain.configFiles(user));
  const mounts = (await Promise.all(files.map((file) => showCleaned(file, options)))).flat();
  if (!cache) return { env: {}, mounts, prefix: [] };

  const tools = TOOLCHAINS.map(({ commands }) => commands);
  const command = new Invocation({ user, argv, tools, cwd, writable, cache, hasProxy });
  const prepared = TOOLCHAINS.map((toolchain) => toolchain.prepare(command));
  const env: Record<string, string | undefined> = Object.assign({}, ...prepared.map(({ env }) => env));
  const plans: Plan[] = [];
  for (const wanted of prepared.flatMap(({ caches = [] }) => caches)) {
    const place = placeOf(wanted, cache, options);
    if (!place) continue;
    mounts.push(...place.mounts);
    if (wanted.variable) env[wanted.variable] = place.to;
    if (!place.from || (seeded.has(place.own) && !command.namesTool)) continue;
    seeded.add(place.own);
    const steps = await stepsFor(wanted, place.own).catch(() => []);
    if (steps.length > 0) plans.push({ from: place.from, to: place.to, steps });
  }
  if (plans.length === 0) return { env, mounts, prefix: [] };
  return {
    env,
    mounts: [...mounts, '--ro-bind', keep(JSON.stringify(plans), options), PLANS],
    prefix: [
      // dash drops a variable such as `npm_config_@scope:registry`. With -p, bash reads no file at its start.
      ...(existsSync('/bin/bash') ? ['/bin/bash', '-pc'] : ['/bin/sh', '-c']),
      `NODE_OPTIONS= "$0" -e "$1" ${PLANS} >/dev/null 2>&1; shift; exec "$@"`,
      process.execPath,
      SEEDER,
    ],
  };
}

function keep(text: string, { ownFolder }: ToolchainOptions): string {
  const path = join(ownFolder(), hashOf(text));
  if (!existsSync(path)) writeFileSync(path, text, { mode: 0o600 });
  return path;
}

/** The mount that puts a safe copy in a file's place. The tool would stop at one that it can't read. */
async function showCleaned({ path, clean }: ConfigFile, options: ToolchainOptions): Promise<string[]> {
  if (localDisk.kindOf(path) !== 'file') return [];
  const { hidden, readable, denied = [], opened = [] } = options.confinement;
  const real = localDisk.realPath(path);
  const covers = (paths: readonly string[]): boolean =>
    paths.some((other) => isWithin(localDisk.realPath(other), real));
  const isFile = (other: string): boolean => localDisk.realPath(other) === real;
  if (!isInSight(real, options) || covers(hidden.filter((other) => !isFile(other)))) return [];
  const isDenied = denied.some(isFile);
  if (opened.some(isFile) && !isDenied) return ['--ro-bind', real, real];
  // It is one of the project's files, as in a repository of dotfiles.
  if (!hidden.some(isFile) && covers(readable.filter((folder) => !isWithin(folder, path)))) return [];
  const text = await Promise.resolve(clean(isDenied ? '' : textOf(real))).catch(() => clean(''));
  return ['--ro-bind', keep(text, options), real];
}

/** The sandbox has a /tmp and a /run of its own. */
function isInSight(path: string, { confinement, env }: ToolchainOptions): boolean {
  const shown = [...confinement.readable, new User(env).home].map(localDisk.realPath);
  return !/^\/(?:tmp|run)\//.test(path) || shown.some((folder) => isWithin(folder, path));
}

interface Place {
  own: string;
  /** The user's folder and the project's, as the command sees them. The first is absent if it may not be read. */
  from: string | undefined;
  to: string;
  mounts: string[];
}

function placeOf(wanted: Cache, cache: string, options: ToolchainOptions): Place | undefined {
  const { hidden, readable, writable } = options.confinement;
  const real = localDisk.realPath(wanted.user);
  const meets = (paths: readonly string[]): boolean =>
    paths.some((path) => isWithin(path, real) || isWithin(real, path));
  const isReadable = isInSight(real, options) && !hidden.some((path) => isWithin(path, real));
  if ('own' in wanted) return { own: wanted.own, from: isReadable ? real : undefined, to: wanted.own, mounts: [] };

  // A mount would hide the project's files, or uncover what is hidden.
  if (!isReadable || meets([...hidden, ...writable]) || [options.cwd, ...readable].some((path) => isWithin(real, path)))
    return undefined;
  // It is the empty folder that the tool would make. The project's own lies where no command can put a link in its place.
  attempt(() => mkdirSync(real, { recursive: true }));
  if (localDisk.kindOf(real) !== 'folder') return undefined;
  const [own, aside] = [join(`${cache}-mounted`, wanted.mount), join(ASIDE, wanted.mount)];
  makePrivateFolder(own);
  return { own, from: aside, to: real, mounts: ['--ro-bind', real, aside, '--bind', own, real] };
}
