import { resolve } from 'node:path';
import { realPathOf } from '../../../plugin/files.ts';
import { isWithin, oneLine } from '../../../util/index.ts';

/** A name becomes part of file names, commands and tool names. */
export function checkedName(name: unknown): string {
  if (typeof name === 'string' && /^[a-z\d][\w.-]{0,99}$/i.test(name)) return name;
  throw new Error(`The name ${quoted(name)} must be letters, digits, ".", "_" and "-".`);
}

/** An id is `plugin@marketplace`. */
export function partsOf(id: string): { name: string; marketplace: string } {
  const [name = '', ...rest] = id.split('@');
  return { name, marketplace: rest.join('@') };
}

/** Where a path in a manifest leads. Throws if that is out of `folder`, which must be a real path. */
export function inside(folder: string, path: unknown): string {
  if (typeof path !== 'string' || path.includes('\0')) throw new Error(`${quoted(path)} is not a path.`);
  const target = resolve(folder, path.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, '.'));
  if (!isWithin(folder, realPathOf(target))) throw new Error(`The path ${quoted(path)} leads out of its folder.`);
  return target;
}

export const quoted = (value: unknown): string => oneLine(JSON.stringify(value ?? ''), 120);

/** For an error that names a copy of ours, which is gone by the time that it is read. */
export function relocated(error: unknown, copy: string, original: string): unknown {
  if (error instanceof Error) error.message = error.message.replaceAll(`${realPathOf(copy)}/`, () => original);
  return error;
}

/** Stands for the marketplace in the id of a plugin that came from none. */
export const DIRECT = 'direct';
