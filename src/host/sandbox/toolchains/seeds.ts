// Gives a project's caches what the user has already downloaded. Harness only looks, and a confined process does the
// writing, since an earlier command may have left links there that lead anywhere.

import { existsSync, lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../../util/index.ts';
import type { Cache, Seed } from './toolchain.ts';
import { entriesOf } from './user.ts';

/** The paths are as a confined process sees them. */
export interface Plan {
  from: string;
  to: string;
  steps: (Seed | ['remove', string])[];
}

/** Carries out the plans in the file that it is given. Each step is atomic, as two commands may start together. */
export const SEEDER = `
const fs = require('fs'), { dirname, join } = require('path');
const draft = '.seed-' + Math.random();
for (const { from, to, steps } of JSON.parse(fs.readFileSync(process.argv[1])))
  for (const [how, path] of steps) try {
    const [source, target] = [join(from, path), join(to, path)];
    fs.mkdirSync(dirname(target), { recursive: true });
    if (how === 'link') fs.symlinkSync(source, target);
    else if (how === 'remove') fs.unlinkSync(target);
    else {
      fs.copyFileSync(source, target + draft, fs.constants.COPYFILE_FICLONE);
      fs.renameSync(target + draft, target);
    }
  } catch {}`;

/** Goes through `top`. `choose` takes an entry whole, or leaves it, and a folder that it leaves is entered. */
export function walk(
  top: string,
  choose: (path: string, isFolder: boolean) => Seed[0] | 'skip' | undefined,
  below = '',
): Seed[] {
  return entriesOf(join(top, below)).flatMap((entry): Seed[] => {
    const path = join(below, entry.name);
    const how = choose(path, entry.isDirectory());
    if (how === undefined) return entry.isDirectory() ? walk(top, choose, path) : [];
    return how === 'skip' ? [] : [[how, path]];
  });
}

/** A link to each entry that lies `depth` levels down. */
export const linksAt = (top: string, depth: number, below = ''): Seed[] =>
  walk(top, (path) => (path.split('/').length === depth ? 'link' : undefined), below);

export const copiesUnder = (top: string, below: string): Seed[] =>
  walk(top, (_path, isFolder) => (isFolder ? undefined : 'copy'), below);

/** What `own` still lacks. A copy is made again once the user's file is newer. */
export async function stepsFor({ user, seeds, pruned }: Cache, own: string): Promise<Plan['steps']> {
  const due = [...new Map(((await seeds?.()) ?? []).map((seed) => [seed[1], seed])).values()].filter(([how, path]) => {
    const ours = attempt(() => lstatSync(join(own, path), { throwIfNoEntry: false }));
    if (ours && how === 'link') return false;
    const theirs = attempt(() => statSync(join(user, path), { throwIfNoEntry: false }));
    return theirs && (!ours || theirs.mtimeMs > ours.mtimeMs);
  });
  const isDead = (path: string): boolean =>
    !existsSync(join(user, path)) && !!attempt(() => lstatSync(join(own, path)).isSymbolicLink());
  const dead = pruned ? copiesUnder(own, pruned).filter(([, path]) => isDead(path)) : [];
  return [...due, ...dead.map(([, path]): ['remove', string] => ['remove', path])];
}
