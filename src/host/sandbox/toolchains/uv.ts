// What uv's cache holds of a project. uv installs from unpacked wheels, which can't be links, so only those are taken that
// the project or the command names, with what they require.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { localDisk } from '../disk.ts';
import { copiesUnder, walk } from './seeds.ts';
import type { Seed } from './toolchain.ts';
import { captured, entriesOf, textOf } from './user.ts';

const normal = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');
const versionOf = (wheel: string): string => wheel.split('-')[0] ?? '';

/** `requirements` is any text with the names and versions in it. */
export function uvSeeds(top: string, own: string, requirements: string): Seed[] {
  const namesIn = (folder: string): string[] => entriesOf(join(top, folder)).map(({ name }) => join(folder, name));
  const indexesOf = (kind: string): string[] =>
    namesIn('')
      .filter((bucket) => bucket.startsWith(`${kind}-v`))
      .flatMap((bucket) => [join(bucket, 'pypi'), ...namesIn(join(bucket, 'index'))]);
  const [wheels, sources, pages] = [indexesOf('wheels'), indexesOf('sdists'), indexesOf('simple')];
  const words = new Set(requirements.match(/\w[\w.+-]*/g));
  const names = new Set([...words].map(normal));
  const known = new Set([...wheels, ...sources].flatMap(namesIn).map((path) => basename(path)));
  const seeds: Seed[][] = [];
  for (const name of names) {
    if (!known.has(name)) continue;
    seeds.push(pages.map((index) => ['link', join(index, `${name}.rkyv`)]));
    // uv builds in `src`.
    for (const index of sources)
      seeds.push(
        walk(
          top,
          (path, isFolder) => (/\/src$|\.lock$/.test(path) ? 'skip' : isFolder ? undefined : 'link'),
          join(index, name),
        ),
      );
    for (const folder of wheels.map((index) => join(index, name))) {
      const entries = entriesOf(join(top, folder));
      const all = entries.filter((entry) => entry.isSymbolicLink()).map((entry) => entry.name);
      const versions = all.map(versionOf).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
      const wanted = versions.some((one) => words.has(one)) ? words : new Set(versions.slice(-1));
      for (const wheel of all.filter((one) => wanted.has(versionOf(one)))) {
        const archive = localDisk
          .realPath(join(top, folder, wheel))
          .split('/')
          .slice(-2)
          .join('/');
        const info = namesIn(archive).find((path) => path.endsWith('.dist-info')) ?? archive;
        const required = captured(textOf(join(top, info, 'METADATA')), /^Requires-Dist: ([\w.-]+)(?!.*\bextra\b)/gm);
        for (const other of required) names.add(normal(other));
        // It comes last, so that it never points to half a wheel.
        const pointer = join(folder, `${wheel}.http`);
        if (!existsSync(join(own, pointer))) seeds.push(copiesUnder(top, archive), [['copy', pointer]]);
      }
      seeds.push(
        entries.filter((entry) => entry.name.endsWith('.msgpack')).map((entry) => ['link', join(folder, entry.name)]),
      );
    }
  }
  return seeds.flat();
}
