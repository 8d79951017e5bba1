// What the log knows of the kernel's saved variables. The files are in the scratch folder, where nothing is trusted.

import { posix } from 'node:path';
import type { Context } from '../../../plugin/index.ts';
import type { Confinement } from '../../../plugin/shell.ts';
import { isObject, type JsonObject, listOf, oneLine } from '../../../util/index.ts';

const RECORD = 'kernel.state';
const VERSION = 1;
const MAX_NAMES = 1000;
const MAX_TOLD = 40;

export interface Save {
  /** Of all variables, whether or not the file has them. */
  names: string[];
  file?: { session: string; hash: string };
  /** Of the kernel that saved it. Null for none. */
  confinement: Confinement | null;
}

export const statePrefix = ({ scratch }: Context, session: string): string =>
  posix.join(scratch, `python-${session.slice(-12)}-`);

export const pathOf = ({ session, hash }: NonNullable<Save['file']>, context: Context): string =>
  statePrefix(context, session) + hash;

/** Each call gets a `network` of its own, which says nothing of what the kernel may do. */
const spelt = (value: unknown): string => JSON.stringify(value, (key, part) => (key === 'network' ? undefined : part));

export const isSame = (a: unknown, b: unknown): boolean => spelt(a) === spelt(b);

export const namesIn = (list: unknown): string[] =>
  Array.isArray(list) ? list.slice(0, MAX_NAMES).map((name) => oneLine(String(name), 80)) : [];

/** A confinement is long, so a record has one only when it has changed. */
export function lastSave(context: Context): Save | undefined {
  const saves = context.records(RECORD).filter((data) => isObject(data) && data.version === VERSION) as Partial<Save>[];
  const { names, file } = saves.at(-1) ?? {};
  const confinement = saves.findLast((save) => save.confinement !== undefined)?.confinement;
  return names && confinement !== undefined ? { names, file, confinement } : undefined;
}

/** Logs the kernel's word that it has saved, and removes the file that this replaces. */
export async function noteSave(message: JsonObject, confinement: Confinement | null, context: Context): Promise<void> {
  const before = lastSave(context);
  const { hash } = message;
  const file =
    typeof hash === 'string' && /^[\da-f]{64}$/.test(hash) ? { session: context.sessionId, hash } : undefined;
  const save: Save = { names: namesIn(message.names), file, confinement };
  if (isSame(before, save)) return;
  const isKnown = before && isSame(before.confinement, confinement);
  context.record(RECORD, { version: VERSION, ...save, confinement: isKnown ? undefined : confinement });
  if (!isSame(before?.file, file)) await removeFile(before, context);
}

/** Not one that a fork has inherited, which its source may still need. */
export async function removeFile(save: Save | undefined, context: Context): Promise<void> {
  if (save?.file?.session === context.sessionId)
    await context.workspace.remove(pathOf(save.file, context)).catch(() => {});
}

/** Loading a pickle runs code, so it may be done only where that code gains nothing. */
export function mayRunCode(saver: Confinement | null, loader: Confinement | null): boolean {
  if (!saver || !loader) return !saver;
  const within = (some: readonly string[], all: readonly string[]): boolean => some.every((it) => all.includes(it));
  return (
    (['writable', 'readable', 'allowedDomains'] as const).every((key) => within(loader[key], saver[key])) &&
    (['protected', 'hidden'] as const).every((key) => within(saver[key], loader[key])) &&
    loader.temp === saver.temp &&
    (loader.cache === undefined || loader.cache === saver.cache)
  );
}

export function describeRestore({ names }: Save, restored: string[], isPlainOnly: boolean): string {
  const lost = names.filter((name) => !restored.includes(name));
  const kept = names.filter((name) => restored.includes(name));
  const why = isPlainOnly ? ', since only plain data may leave a sandbox' : '';
  return [
    'This is a new kernel, in the project folder.',
    ...(kept.length > 0 ? [`Restored: ${listOf(kept, MAX_TOLD)}.`] : []),
    ...(lost.length > 0 ? [`Lost${why}: ${listOf(lost, MAX_TOLD)}.`] : []),
  ].join(' ');
}
