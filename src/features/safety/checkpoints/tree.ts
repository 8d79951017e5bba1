import type { ProjectTree } from '../../../plugin/files.ts';
import { differing } from './compare.ts';
import { contentOf } from './file-changes.ts';
import type { FoundFile, Snapshot } from './snapshots.ts';

/** A file too large to be kept is told by its time. */
const versionOf = (found: FoundFile | undefined): string | number | undefined =>
  found?.kind === 'folder' ? undefined : (contentOf(found) ?? found?.changedAt);

/** Git's own files and other checkouts are no part of the project's content. */
const skippedIn = ({ project }: Snapshot): string[] =>
  [...(project?.skipped ?? [])].flatMap(([path, { why }]) => (why === 'repository' || why === 'worktrees' ? [] : path));

/** A snapshot of the whole project, as other features may see it. */
export class SnapshotTree implements ProjectTree {
  readonly #snapshot: Snapshot;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  get takenAt(): number {
    return this.#snapshot.takenAt;
  }

  get skipped(): string[] {
    return skippedIn(this.#snapshot);
  }

  since(earlier: ProjectTree): ReturnType<ProjectTree['since']> {
    const [before, after] = [(earlier as SnapshotTree).#snapshot, this.#snapshot];
    const passedOver = new Set([...(before.project?.skipped.keys() ?? []), ...(after.project?.skipped.keys() ?? [])]);
    // A file in a skipped folder is in sight only while a call names it, so it may come or go without having changed.
    const isInSightOfOne = (path: string): boolean =>
      before.named.has(path) !== after.named.has(path) && !(before.found.has(path) && after.found.has(path));
    const changedAt = ({ project }: Snapshot, path: string): number | undefined =>
      project?.skipped.get(path)?.status?.changedAt;
    return {
      files: differing(before.found, after.found).filter(
        (path) => versionOf(before.found.get(path)) !== versionOf(after.found.get(path)) && !isInSightOfOne(path),
      ),
      skipped: [...passedOver].filter((path) => changedAt(before, path) !== changedAt(after, path)),
    };
  }
}
