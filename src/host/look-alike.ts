// Names that nobody can tell apart by sight: macOS puts a narrow no-break space in a screenshot's name, stores an accent
// apart from its letter, and curls an apostrophe.
import { join, sep } from 'node:path';
import type { Host } from '../core/host.ts';

/** A form of the name that is the same for any two names that look alike. */
export const plainName = (name: string): string =>
  name
    .normalize('NFC')
    .replace(/\p{Cf}/gu, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');

export const mayHaveLookAlike = (path: string): boolean => /[ '"\u0080-\uffff]/.test(path);

/** `path`, with each name that is not there replaced by the only one in its folder that looks the same. */
export async function asOnDisk(path: string, workspace: Host): Promise<string> {
  if (await workspace.stat(path).catch(() => undefined)) return path;
  const [top = '', ...names] = path.split(sep);
  let found = top + sep;
  for (const name of names) {
    const entries = mayHaveLookAlike(name) ? await workspace.list(found).catch(() => []) : [];
    const alike = entries.filter((entry) => plainName(entry.name) === plainName(name));
    found = join(found, (alike.length === 1 && alike[0]?.name) || name);
  }
  return found;
}

/** Spells out what can't be seen, as JSON and the shell's `$'…'` both read it. */
export const spelledOut = (name: string): string =>
  name.replace(/[\p{Cf}\p{Mn}‘’“”]|(?! )\p{Zs}/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
