// How things stood when a call began, kept so that what the call did can be found even if harness is killed.

import { differing } from './compare.ts';
import type { RepositoryState } from './repositories.ts';
import type { FoundFile, SkippedPath, Snapshot } from './snapshots.ts';
import type { Store } from './store.ts';
import { isSame } from './timeline.ts';

/** Past this many differences from the last full list, a new one is stored. */
const MAX_DIFFERENCES = 500;

export interface Baseline {
  snapshot: Snapshot;
  /** Absent when no running call can change a repository. */
  repositories?: ReadonlyMap<string, RepositoryState>;
  from: number;
}

type Files = [path: string, found: FoundFile | null][];

interface Saved {
  /** Names a list of files, from which `files` tells the differences. */
  base?: string;
  files: Files;
  named: string[];
  project?: {
    skipped: [path: string, SkippedPath][];
    repositories: readonly string[];
    surroundings?: 'taken' | 'too_many';
  };
  repositories?: [top: string, refs: string, index: string, files: [string, FoundFile][]][];
}

export class Baselines {
  readonly #store: Store;
  #base: { id: string; folder: string; found: Snapshot['found'] } | undefined;
  /** An index is long, and seldom changes. */
  #texts = new Map<string, string>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Gives what a record needs to load it again. That of a few paths goes in the record itself. */
  async save({ snapshot: { found, named, project }, repositories }: Baseline): Promise<unknown> {
    if (!project) return { files: [...found], named: [...named] } satisfies Saved;
    const differences = (): Files => {
      const base = this.#base?.found ?? found;
      return differing(base, found).flatMap((path): Files => {
        const is = found.get(path);
        return is?.kind === 'folder' && isSame(base.get(path), is) ? [] : [[path, is ?? null]];
      });
    };
    let files = differences();
    if (this.#base?.folder !== this.#store.folder || files.length > MAX_DIFFERENCES) {
      this.#base = { id: await this.#put(JSON.stringify([...found])), folder: this.#store.folder, found };
      [files, this.#texts] = [[], new Map()];
    }
    const [known, texts] = [this.#texts, new Map<string, string>()];
    for (const { refs, index } of repositories?.values() ?? [])
      for (const text of [refs, index]) texts.set(text, known.get(text) ?? (await this.#put(text)));
    if (repositories) this.#texts = texts;
    const saved: Saved = {
      base: this.#base.id,
      files,
      named: [...named],
      project: {
        skipped: [...project.skipped],
        repositories: project.repositories,
        surroundings: project.surroundings,
      },
      repositories:
        repositories &&
        Array.from(repositories, ([top, is]) => [
          top,
          texts.get(is.refs) ?? '',
          texts.get(is.index) ?? '',
          [...is.files],
        ]),
    };
    const id = await this.#put(JSON.stringify(saved));
    await this.#store.flush();
    return id;
  }

  /** `undefined` when the store no longer has it. `takenAt` is the time by the files' clock. */
  async load(reference: unknown, from: number, takenAt: number): Promise<Baseline | undefined> {
    const parsed = async <T>(id: string): Promise<T | undefined> =>
      JSON.parse((await this.#store.getText(id)) ?? 'null') ?? undefined;
    const saved = typeof reference === 'string' ? await parsed<Saved>(reference) : (reference as Saved);
    const base = saved?.base ? await parsed<Files>(saved.base) : [];
    if (!saved || !base) return undefined;
    const found = new Map<string, FoundFile>();
    for (const [path, is] of [...base, ...saved.files]) is ? found.set(path, is) : found.delete(path);

    const repositories = saved.repositories && new Map<string, RepositoryState>();
    for (const [top, refsId, indexId, files] of saved.repositories ?? []) {
      const [refs, index] = await Promise.all([refsId, indexId].map((id) => this.#store.getText(id)));
      if (refs !== undefined && index !== undefined) repositories?.set(top, { refs, index, files: new Map(files) });
    }
    const project = saved.project && { ...saved.project, skipped: new Map(saved.project.skipped), ignored: new Set() };
    return { snapshot: { found, named: new Set(saved.named), project, takenAt }, repositories, from };
  }

  #put(text: string): Promise<string> {
    return this.#store.put(Buffer.from(text));
  }
}
