import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unlessAbsent } from '../../host/files.ts';
import { withLock } from '../../host/lock.ts';
import { type HubSource, partCount, pickFiles } from './source.ts';

export interface CachedFile {
  repository: string;
  /** Inside the repository. */
  path: string;
  size: number;
}

/** The downloaded models: plain GGUF files under `models/<owner>/<repository>/`, with no index to go stale. */
export class ModelCache {
  readonly folder: string;

  constructor(state: string) {
    this.folder = join(state, 'models');
  }

  pathOf({ repository, path }: Omit<CachedFile, 'size'>): string {
    return join(this.folder, repository, path);
  }

  /** Unfinished downloads too. */
  files(): CachedFile[] {
    const names = unlessAbsent(() => readdirSync(this.folder, { recursive: true, encoding: 'utf8' })) ?? [];
    return names.sort().flatMap((name) => {
      const [, repository, path] = /^([^/]+\/[^/]+)\/(.+)$/.exec(name.replaceAll('\\', '/')) ?? [];
      const info = unlessAbsent(() => statSync(join(this.folder, name)));
      return repository && path && info?.isFile() ? { repository, path, size: info.size } : [];
    });
  }

  /** The files of a model that is here whole, or none. */
  find({ repository, pick }: HubSource): CachedFile[] {
    const parts = pickFiles(
      this.files().filter((file) => file.repository === repository),
      pick,
    );
    return parts[0] && parts.length === partCount(parts[0].path) ? parts : [];
  }

  /** Removes that model, finished or not, or with no pick all of its repository's files. Gives the bytes freed. */
  async remove({ repository, pick }: HubSource, signal: AbortSignal): Promise<number> {
    const folder = join(this.folder, repository);
    if (!existsSync(folder)) return 0;
    return withLock(`${folder}.lock`, signal, async () => {
      const all = this.files().filter((file) => file.repository === repository);
      const named = all.map((file) => ({ file, path: finishedName(file) }));
      const doomed = pick ? pickFiles(named, pick).map(({ file }) => file) : all;
      for (const file of doomed) rmSync(this.pathOf(file));
      if (doomed.length === all.length) rmSync(folder, { recursive: true, force: true });
      return doomed.reduce((sum, { size }) => sum + size, 0);
    });
  }
}

/** The path that a file will have once its download or conversion is over. */
export const finishedName = ({ path }: CachedFile): string => path.replace(/(?:\.[\da-f]{12})?\.partial$/, '');
