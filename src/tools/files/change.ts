import type { Action } from '../../core/action.ts';
import type { Context } from '../../core/context.ts';
import type { Host } from '../../core/host.ts';
import type { MaskedFile } from '../../core/secrets.ts';
import type { View } from '../../core/ui.ts';
import { codeOf, formatBytes, hashOf, messageOf, OutcomeUnknown } from '../../util/index.ts';
import { diffOf } from './diff.ts';
import { type DecodedText, decodeText } from './encoding.ts';
import { assertUnmoved, effectOn, type Location, maskedFileAt } from './locate.ts';
import { MAX_WHOLE_BYTES } from './reading.ts';

const UNDER_FILE = 'part of its path is a file, not a folder';
const WRITE_FAULTS: Record<string, string> = {
  EEXIST: UNDER_FILE,
  ENOTDIR: UNDER_FILE,
  EACCES: 'permission was denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** Its `text` is what the model sees, with masks, and `encode` puts the secrets back. So a change is worked out on masks. */
export interface Original extends DecodedText, Pick<MaskedFile, 'isMask'> {
  bytes: Uint8Array;
  hash: string;
  mode: number;
}

/** One file's part in a call. With no `before` it is created; with no `after` it is deleted. */
export interface FileChange {
  location: Location;
  before: Original | undefined;
  after: { text: string; bytes: Uint8Array; mode?: number } | undefined;
  /** The model has not seen all of the resulting file, so it does not count as read. */
  isBlind?: boolean;
}

/** A file that is about to be changed, or `undefined` when there is none. Throws when it can't be changed as text. */
export async function loadOriginal(location: Location, context: Context): Promise<Original | undefined> {
  const [{ realPath, label }, { workspace, secrets }] = [location, context];
  const info = await workspace.stat(realPath);
  if (!info) return undefined;
  if (info.kind !== 'file')
    throw new Error(`${label} is ${info.kind === 'folder' ? 'a folder' : 'a device, pipe or socket'}, not a file.`);
  if ((info.mode & 0o222) === 0) throw new Error(`${label} is read-only, and was left as it is.`);
  if (info.size > MAX_WHOLE_BYTES)
    throw new Error(`${label} is over the ${formatBytes(MAX_WHOLE_BYTES)} limit for edits. Change it with a command.`);
  const bytes = await workspace.readFile(realPath);
  const decoded = await decodeText(bytes);
  if (!decoded) throw new Error(`${label} is a binary file, and can't be changed as text.`);
  await secrets.readFiles();
  const { text, isMask, restore } = maskedFileAt(location, decoded.text, context);
  const encode = (changed: string): Buffer => decoded.encode(restore(changed, label));
  return { ...decoded, text, isMask, encode, bytes, hash: hashOf(bytes), mode: info.mode };
}

/** What the model has quoted from a file, as it stands in `text`. The model may know a secret that is masked there. */
export function asMasked(quoted: string, text: string, { secrets }: Context): string {
  const masked = secrets.mask(quoted);
  return masked === quoted || text.includes(quoted) ? quoted : masked;
}

/** The bytes of `text`, in the encoding of the file that it was made from, if any. */
export function bytesOf(text: string, location: Location, origin: Original | undefined, context: Context): Buffer {
  return origin?.encode(text) ?? Buffer.from(maskedFileAt(location, '', context).restore(text, location.label));
}

/** Goes by content: a file that was only touched is still fresh, and a changed one is stale whatever its timestamp. */
export function isFresh({ realPath }: Location, original: Original, context: Context): boolean {
  return context.log.seenHash(realPath) === original.hash || original.bytes.length === 0;
}

export function notFresh({ realPath, label }: Location, context: Context): Error {
  return new Error(
    context.log.seenHash(realPath)
      ? `${label} has changed since you read it. Read it again first.`
      : `Read ${label} before you change it.`,
  );
}

export function assertFresh(location: Location, original: Original, context: Context): void {
  if (!isFresh(location, original, context)) throw notFresh(location, context);
}

/**
 * Matching quoted text reveals what a file holds before the gate has decided. So it is allowed only for a file that has
 * been read, or that Read could show unasked.
 */
export async function assertQuotable(location: Location, original: Original, context: Context): Promise<void> {
  if (!isFresh(location, original, context) && !(await context.gate.readsFreely(location)))
    throw notFresh(location, context);
}

/** New text for a file, in the encoding of the old. */
export function withText(location: Location, before: Original | undefined, text: string, context: Context): FileChange {
  return { location, before, after: { text, bytes: bytesOf(text, location, before, context) } };
}

/** The action that makes all of `changes` or none of them. */
export function changeFiles(changes: FileChange[], report: string, context: Context): Action {
  const view: View = {
    kind: 'diff',
    files: changes.map(({ location, before, after }) => diffOf(location.label, before?.text, after?.text)),
  };
  return {
    summary: changes.map(({ location }) => location.label).join(', '),
    effects: changes.map(({ location }) => effectOn(location, 'write')),
    preview: view,
    takesMasks: true,
    async run({ signal }) {
      // Locks are taken in one order, so that two patches can't wait for each other.
      const paths = [...new Set(changes.map(({ location }) => location.realPath))].sort();
      await locking(paths, context.workspace, signal, async () => {
        for (const change of changes) await assertAsPrepared(change, context);
        await commit(changes, context);
      });
      const seen = changes.flatMap(({ location, after, isBlind }) =>
        after && !isBlind ? { realPath: location.realPath, hash: hashOf(after.bytes) } : [],
      );
      return { content: report, view, seen };
    },
  };
}

function locking([path, ...rest]: string[], host: Host, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  return path && host.exclusively ? host.exclusively(path, signal, () => locking(rest, host, signal, work)) : work();
}

async function assertAsPrepared({ location, before }: FileChange, context: Context): Promise<void> {
  const { workspace } = context;
  await assertUnmoved(location, context);
  const info = await workspace.stat(location.realPath);
  const isSame =
    info && before
      ? info.kind === 'file' && hashOf(await workspace.readFile(location.realPath)) === before.hash
      : !info && !before;
  if (!isSame)
    throw new Error(`${location.label} changed while this call was waiting, so nothing was written. Read it again.`);
}

async function commit(changes: readonly FileChange[], { workspace }: Context): Promise<void> {
  const done: FileChange[] = [];
  // Deletions go last: they are the hardest to take back.
  for (const change of changes.toSorted((a, b) => Number(!a.after) - Number(!b.after))) {
    const { location, after } = change;
    try {
      await (after ? workspace.writeFile(location.realPath, after.bytes, after.mode) : workspace.remove(location.path));
      done.push(change);
    } catch (error) {
      const stuck: string[] = [];
      for (const { location, before } of done.reverse()) {
        const undo = before
          ? workspace.writeFile(location.path, before.bytes, before.mode)
          : workspace.remove(location.realPath);
        await undo.catch(() => stuck.push(location.label));
      }
      const state =
        stuck.length > 0
          ? `These were changed and could not be put back: ${stuck.join(', ')}.`
          : error instanceof OutcomeUnknown
            ? 'Read it before you go on.'
            : 'Nothing was changed.';
      const code = codeOf(error);
      throw new Error(
        `Could not write ${location.label}: ${WRITE_FAULTS[code ?? ''] ?? code ?? messageOf(error)}. ${state}`,
      );
    }
  }
}
