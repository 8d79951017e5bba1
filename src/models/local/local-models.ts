import type { Setup } from '../../core/setup.ts';
import type { Ui } from '../../core/ui.ts';
import { ensureInstalled } from '../../host/packages.ts';
import { formatBytes, messageOf, UsageError } from '../../util/index.ts';
import { finishedName, ModelCache } from './cache.ts';
import { Hub, RefusedError } from './hub.ts';
import { llamaPackages } from './llama.ts';
import { availableMemory, OFFERS, offersWithin } from './offers.ts';
import { assertRoom, type Plan, planPull, pull } from './pull.ts';
import { ownName, sourceOf } from './source.ts';

const ALTERNATIVES =
  'Instead you can pass --model another model or the path of a GGUF file, use a server (--provider ollama), or log in to a provider (harness login).';

export interface Found {
  name: string;
  /** The path of the GGUF file, or the first part of a split one. */
  path: string;
}

export interface ObtainOptions {
  ui: Ui;
  signal: AbortSignal;
  /** The user asked for this very download, so they are not asked again, and it need not fit in memory now. */
  isExplicit?: boolean;
}

export interface ListedModel {
  name: string;
  /** What it needs, for an offered model. */
  memory?: number;
  /** On disk. */
  size?: number;
  remark?: string;
  isUnfinished?: boolean;
}

/** Adds the other ways to get a model to a failure. */
export function withAlternatives(error: unknown): unknown {
  const isPlain = error instanceof Error && !(error instanceof UsageError) && error.name !== 'AbortError';
  return isPlain ? new Error(`${messageOf(error).replace(/\.?$/, '.')} ${ALTERNATIVES}`, { cause: error }) : error;
}

/** Finds models on this machine, and downloads those that are not here. */
export class LocalModels {
  readonly #cache: ModelCache;
  readonly #setup: Setup;

  constructor(setup: Setup) {
    this.#cache = new ModelCache(setup.state);
    this.#setup = setup;
  }

  /** `undefined` for a model that has yet to be downloaded. */
  pathOf(name: string): string | undefined {
    const source = sourceOf(name, this.#setup);
    if ('path' in source) return source.path;
    const [first] = this.#cache.find(source);
    return first && this.#cache.pathOf(first);
  }

  /** The names to try when none is given: the best that is here already, or else those that fit in memory. */
  defaults(): string[] {
    const fitting = offersWithin(availableMemory());
    const here = [...fitting, ...OFFERS.toReversed()].find(({ name, isOptIn }) => !isOptIn && this.pathOf(name));
    return (here ? [here] : fitting).map(({ name }) => name);
  }

  /** The names to choose from: the models that are downloaded, and the offered ones that would fit in memory. */
  names(): string[] {
    return this.list().flatMap(({ name, memory, size, isUnfinished }) => {
      const isUsable = memory === undefined ? !isUnfinished : size !== undefined || memory <= availableMemory();
      return isUsable ? name : [];
    });
  }

  /** The offered models, and then the other files in the cache. */
  list(): ListedModel[] {
    const files = new Map(this.#cache.files().map((file) => [this.#cache.pathOf(file), file]));
    const offered = OFFERS.map(({ name, memory, remark }) => {
      const path = this.pathOf(name) ?? '';
      const size = files.get(path)?.size;
      files.delete(path);
      return { name, memory, size, remark };
    });
    const others = [...files.values()].map((file) => {
      const finished = finishedName(file);
      const isGguf = /\.gguf$/i.test(finished);
      const isUnfinished = !isGguf || finished !== file.path;
      return { name: isGguf ? `${file.repository}/${finished}` : file.repository, size: file.size, isUnfinished };
    });
    return [...offered, ...others];
  }

  /** The model that the setting `model` leads to. Throws when this machine can run none. */
  chosen(setting: unknown): string {
    llamaPackages();
    const name = ownName(setting) ?? this.defaults()[0];
    if (!name) throw new Error(`No model fits in the ${formatBytes(availableMemory())} of memory that is available.`);
    return name;
  }

  /** Fetches all that the model needs, llama.cpp included, so that it then runs with no network. */
  async pull(name: string | undefined, ui: Ui, signal: AbortSignal): Promise<Found> {
    try {
      const found = await this.obtain(name ? [name] : this.defaults(), { ui, signal, isExplicit: true });
      await ensureInstalled(llamaPackages(), { ...this.#setup, ui, signal });
      return found;
    } catch (error) {
      throw withAlternatives(error);
    }
  }

  /** Gives the bytes freed. */
  async remove(name: string, signal: AbortSignal): Promise<number> {
    const source = sourceOf(name, this.#setup);
    if ('path' in source)
      throw new UsageError(`${source.path} is a file of your own. Only downloaded models are removed.`);
    const freed = await this.#cache.remove(source, signal);
    if (freed === 0) throw new UsageError(`${name} is not downloaded.`);
    return freed;
  }

  /** The first of `names` that is here or that the hub gives out. Mirrors often hold only some. */
  async obtain(names: readonly string[], options: ObtainOptions): Promise<Found> {
    for (const [at, name] of names.entries()) {
      try {
        return { name, path: this.pathOf(name) ?? (await this.#download(name, options)) };
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        if (at === names.length - 1)
          throw new Error(`${error.message} Check the name; a gated model needs a valid HF_TOKEN.`);
        options.ui.warn(`${error.message} Trying ${names[at + 1]}.`);
      }
    }
    const least = formatBytes(Math.min(...OFFERS.map(({ memory }) => memory)));
    throw new Error(`The smallest model needs ${least} of memory, and ${formatBytes(availableMemory())} is available.`);
  }

  async #download(name: string, { ui, signal, isExplicit }: ObtainOptions): Promise<string> {
    const source = sourceOf(name, this.#setup);
    if ('path' in source) return source.path;
    const hub = new Hub(this.#setup.env);
    const plan = await planPull(source, hub, this.#cache, signal);
    if (!isExplicit && plan.modelBytes > availableMemory())
      throw new Error(
        `${name} takes over ${formatBytes(plan.modelBytes)} of memory, and ${formatBytes(availableMemory())} is available.`,
      );
    assertRoom(plan, this.#cache);
    const notice = `${name} is a download of ${describe(plan)} from ${hub.host}, into ${this.#cache.folder}.`;
    if (isExplicit || !ui.interactive) ui.warn(notice);
    else if (!(await ui.confirm(`${notice} Download it?`))) throw new Error('Nothing was downloaded.');
    await pull(plan, hub, this.#cache, ui, signal);
    const path = this.pathOf(name);
    if (!path) throw new Error(`${source.repository} lacks a part of that model.`);
    return path;
  }
}

const describe = ({ downloadBytes, modelBytes, checkpoint }: Plan): string =>
  formatBytes(downloadBytes) + (checkpoint ? ` (about ${formatBytes(modelBytes)} once converted)` : '');
