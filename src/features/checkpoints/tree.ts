import type { Tree } from '../../core/changes.ts';
import { differing } from './compare.ts';
import { contentOf } from './file-changes.ts';
import type { Found, Snapshot } from './snapshots.ts';

/** A file too large to be kept is told by its time. */
const versionOf = (found: Found | undefined): string | number | undefined =>
  found?.kind === 'folder' ? undefined : (contentOf(found) ?? found?.changedAt);

/** A snapshot of the whole project, as other features may see it. */
export class SnapshotTree implements Tree {
  readonly #snapshot: Snapshot;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  since(earlier: Tree): ReturnType<Tree['since']> {
    const [before, after] = [(earlier as SnapshotTree).#snapshot, this.#snapshot];
    const passedOver = new Set([...(before.ignored?.keys() ?? []), ...(after.ignored?.keys() ?? [])]);
    // An ignored file is in sight only while a call names it, so it may leave without having changed.
    const hasLeftSight = (path: string): boolean => before.named.has(path) && !after.named.has(path);
    return {
      files: differing(before, after).filter(
        (path) =>
          versionOf(before.found.get(path)) !== versionOf(after.found.get(path)) &&
          (after.found.has(path) || !hasLeftSight(path)),
      ),
      ignored: [...passedOver].filter(
        (path) => before.ignored?.get(path)?.changedAt !== after.ignored?.get(path)?.changedAt,
      ),
    };
  }
}
