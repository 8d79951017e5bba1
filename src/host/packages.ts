// Packages too large to ship, which are installed into the state folder when they are first needed.

import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Ui } from '../core/ui.ts';
import { hashOf, oneLine } from '../util/index.ts';
import { exec } from './exec.ts';
import { makePrivateFolder, writeWhole } from './files.ts';
import { withLock } from './lock.ts';
import { type Environment, Supervisor } from './supervisor.ts';

const INSTALL_LIMIT_MS = 20 * 60_000;

export interface PackageSet {
  /** The package that is imported. */
  name: string;
  /** Exact versions. Optional dependencies are left out, so those for this machine are named here. */
  versions: Record<string, string>;
  /** Dependencies that are never called, each with a version that satisfies. Empty modules stand in for them. */
  unused?: Record<string, string>;
  /** The size on disk, as it is shown to the user. */
  size: string;
}

export interface Installer {
  state: string;
  env: Environment;
  ui: Pick<Ui, 'progress' | 'warn'>;
  signal: AbortSignal;
}

/** On Windows `npm` is a batch file, which only a shell can start, and that would read the arguments anew. */
export const npmCommand = (): string[] =>
  process.platform === 'win32'
    ? [process.execPath, join(dirname(process.execPath), 'node_modules/npm/bin/npm-cli.js')]
    : ['npm'];

const folderOf = ({ name, versions }: PackageSet, state: string): string =>
  join(state, 'runtimes', `${name.replace(/\W+/g, '-')}-${hashOf(JSON.stringify(versions)).slice(0, 8)}`);

export const isInstalled = (packages: PackageSet, state: string): boolean => existsSync(folderOf(packages, state));

/** Installs the set unless it is there, whole or not at all, and with no install scripts. Gives its folder. */
export async function ensureInstalled(packages: PackageSet, installer: Installer): Promise<string> {
  const { state, ui, signal } = installer;
  const folder = folderOf(packages, state);
  if (existsSync(folder)) return folder;
  makePrivateFolder(join(state, 'runtimes'));
  ui.warn(`${packages.name} is being installed with npm, once. It takes about ${packages.size}.`);
  ui.progress(`Installing ${packages.name}`);
  await withLock(`${folder}.lock`, signal, async () => {
    if (!existsSync(folder)) await install(packages, folder, installer);
  }).finally(() => ui.progress(undefined));
  return folder;
}

export async function importInstalled<T>(packages: PackageSet, installer: Installer): Promise<T> {
  return import(pathToFileURL(join(await ensureInstalled(packages, installer), 'index.mjs')).href);
}

async function install(
  { name, versions, unused = {} }: PackageSet,
  folder: string,
  { env, signal }: Installer,
): Promise<void> {
  const draft = `${folder}.partial`;
  const supervisor = new Supervisor(env);
  try {
    rmSync(draft, { recursive: true, force: true });
    makePrivateFolder(draft);
    const dependencies = { ...versions };
    for (const [other, version] of Object.entries(unused)) {
      makePrivateFolder(join(draft, 'unused', other));
      writeWhole(join(draft, 'unused', other, 'package.json'), JSON.stringify({ name: other, version }));
      writeWhole(join(draft, 'unused', other, 'index.js'), '');
      dependencies[other] = `file:unused/${other}`;
    }
    writeWhole(join(draft, 'package.json'), JSON.stringify({ private: true, dependencies }));
    writeWhole(join(draft, 'index.mjs'), `export * from '${name}';\n`);
    const npm = [
      ...npmCommand(),
      'install',
      '--ignore-scripts',
      '--omit=optional',
      '--install-links',
      '--no-audit',
      '--no-fund',
      '--fetch-retries=1',
    ];
    const argv = [...npm, '--prefix', '.', '--loglevel=error'];
    const { code, stderr } = await exec(supervisor, argv, { cwd: draft, signal, timeoutMs: INSTALL_LIMIT_MS });
    signal.throwIfAborted();
    const reason = oneLine(stderr.replace(/^npm (?:error|ERR!) ?/gm, ''), 200) || 'it timed out';
    if (code !== 0) throw new Error(`npm could not install ${name}: ${reason.replace(/\.$/, '')}.`);
    renameSync(draft, folder);
  } finally {
    await supervisor.close();
    rmSync(draft, { recursive: true, force: true });
  }
}
