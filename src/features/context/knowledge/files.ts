// The documents' own files, as they are now.
import { posix } from 'node:path';
import type { Context, PathStatus } from '../../../plugin/index.ts';
import { hashOf } from '../../../util/index.ts';
import { maxBytesOf } from './formats.ts';
import type { Document, Library } from './library.ts';

export const stampOf = ({ size, inode, changedAt }: PathStatus): string => `${size} ${inode} ${changedAt}`;

/** Tells what a Read rule denies or asks about. One for this worktree's file covers its twin in another. */
export function hiddenTest(context: Context): (file: Pick<Document, 'path' | 'realPath' | 'projectPath'>) => boolean {
  // No root has been approved, so every rule that asks counts.
  const isHidden = context.gate.hiddenUnder('');
  return ({ path, realPath, projectPath }) =>
    isHidden(path) ||
    isHidden(realPath) ||
    (projectPath !== null && isHidden(posix.join(context.setup.root, projectPath)));
}

export function visibleIn(library: Library, context: Context): (id: number) => boolean {
  const isHidden = hiddenTest(context);
  return (id) => {
    const document = library.documentOf(id);
    return document !== undefined && !isHidden(document);
  };
}

export type Staleness = 'changed' | 'gone';

export async function stalenessOf(
  { path, format, stamp, hash }: Document,
  { workspace }: Context,
): Promise<Staleness | undefined> {
  try {
    const [status] = await workspace.inspect([await workspace.realPath(path)]);
    if (status?.kind !== 'file') return 'gone';
    if (stampOf(status) === stamp) return undefined;
    return status.size <= maxBytesOf(format) && hashOf(await workspace.readFile(path)) === hash ? undefined : 'changed';
  } catch {
    return 'changed';
  }
}
