import { basename, dirname, join } from 'node:path';
import type { Action } from '../../core/action.ts';
import type { Context } from '../../core/context.ts';
import { messageOf } from '../../util/index.ts';
import {
  asMasked,
  assertFresh,
  assertQuotable,
  bytesOf,
  changeFiles,
  type FileChange,
  loadOriginal,
  type Original,
} from './change.ts';
import { effectOn, type Location, locate } from './locate.ts';
import { type FilePatch, type Hunk, parsePatch } from './patch-parser.ts';
import { applyHunks } from './patch-text.ts';

interface Located extends FilePatch {
  source: Location | undefined;
  target: Location | undefined;
}

interface Planned extends FileChange {
  /** The file whose encoding the new text takes: this one, or the one that was moved here. */
  origin: Original | undefined;
}

export async function preparePatch(patch: string, context: Context): Promise<Action> {
  const place = async (path: string | undefined): Promise<Location | undefined> =>
    path === undefined ? undefined : locate(path, context);
  const files: Located[] = [];
  for (const file of parsePatch(patch))
    files.push({ ...file, source: await place(file.from), target: await place(file.to) });

  try {
    const planned = new Map<string, Planned>();
    for (const file of files) await plan(file, planned, context);
    const changes = [...planned.values()].filter(changesAnything);
    if (changes.length === 0) throw new Error('The patch changes nothing.');
    const report = changes.map(
      ({ location, before, after }) => `${!before ? 'Created' : after ? 'Edited' : 'Deleted'} ${location.label}.`,
    );
    return changeFiles(changes, report.join('\n'), context);
  } catch (error) {
    // The reason may quote files that the model has not read, so it has to pass the gate as a read of them.
    const locations = files.flatMap(({ source, target }) => source ?? target ?? []);
    return {
      summary: locations.map(({ label }) => label).join(', '),
      effects: locations.map((location) => effectOn(location, 'read')),
      run: () => ({ content: `No file was changed. ${messageOf(error)}`, isError: true }),
    };
  }
}

function changesAnything({ before, after }: FileChange): boolean {
  if (!before || !after) return Boolean(before ?? after);
  return Buffer.compare(before.bytes, after.bytes) !== 0 || (after.mode ?? before.mode) !== before.mode;
}

/** Adds one file's patch to the plan, on top of what earlier parts of the same patch do to it. */
async function plan(
  { source, target, hunks, isExecutable }: Located,
  planned: Map<string, Planned>,
  context: Context,
): Promise<void> {
  const changeOf = async (location: Location): Promise<Planned> => {
    const before = planned.has(location.realPath) ? undefined : await loadOriginal(location, context);
    const isBlind = before && context.log.seenHash(location.realPath) !== before.hash;
    const change = planned.get(location.realPath) ?? {
      location,
      before,
      origin: before,
      after: before && { text: before.text, bytes: before.bytes, mode: before.mode },
      isBlind,
    };
    planned.set(location.realPath, change);
    return change;
  };
  const from = source && (await changeOf(source));
  const to = target && (await changeOf(target));
  if (from && !from.after) throw new Error(`${from.location.label} does not exist.`);
  if (from?.before && (to || hunks.length > 0)) await assertQuotable(from.location, from.before, context);
  if (to && to !== from && to.after) throw new Error(`${to.location.label} already exists. Update it instead.`);

  const { origin, after: current } = from ?? {};
  const label = (target ?? source)?.label ?? '';
  const old = current?.text ?? '';
  const fitted = (origin?.hasBom ? hunks.map(withoutBom) : hunks).map((hunk) => withMasks(hunk, old, context));
  const text = patched(old, fitted, label, from?.isBlind);
  if (!to && hunks.length > 0 && text !== '') throw new Error(`${label} holds more than the patch deletes.`);
  if (from && from !== to) {
    await assertRemovable(from, to === undefined, context);
    from.after = undefined;
  }
  if (!to) return;
  const base = current?.mode ?? 0o644;
  const mode = isExecutable === undefined ? current?.mode : isExecutable ? base | ((base & 0o444) >> 2) : base & ~0o111;
  to.after = { text, bytes: bytesOf(text, to.location, origin, context), mode };
  to.origin = origin;
  to.isBlind = from?.isBlind;
}

/** Git shows the mark as part of the first line, but it is kept apart from the text. */
function withoutBom(hunk: Hunk): Hunk {
  return { ...hunk, lines: hunk.lines.map((line) => ({ ...line, text: line.text.replace(/^\ufeff/, '') })) };
}

function withMasks(hunk: Hunk, text: string, context: Context): Hunk {
  const lines = hunk.lines.map((line) =>
    line.sign === '+' ? line : { ...line, text: asMasked(line.text, text, context) },
  );
  return { ...hunk, lines };
}

/** This runs before the gate, so the error may quote only a file that the model has already been let read. */
function patched(text: string, hunks: FilePatch['hunks'], label: string, isBlind = false): string {
  try {
    return applyHunks(text, hunks, !isBlind);
  } catch (error) {
    throw new Error(`${label}: ${messageOf(error)}`);
  }
}

/**
 * Refuses to remove a link, or a file that has changed since it was read. Unlike an edit, a deletion has no context
 * lines to show that the model knows the file.
 */
async function assertRemovable({ location, before }: FileChange, isDeletion: boolean, context: Context): Promise<void> {
  const { path, realPath, label } = location;
  if (join(await context.workspace.realPath(dirname(path)), basename(path)) !== realPath) {
    throw new Error(`${label} is a link. Move or remove it with a command.`);
  }
  if (isDeletion && before && context.log.seenHash(realPath)) assertFresh(location, before, context);
}
