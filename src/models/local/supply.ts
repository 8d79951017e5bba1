import type { Setup } from '../../core/setup.ts';
import type { Ui } from '../../core/ui.ts';
import { formatBytes, messageOf, UsageError } from '../../util/index.ts';
import { Hub, RefusedError } from './hub.ts';
import { availableMemory, OFFERS, offersWithin } from './offers.ts';
import { assertRoom, type Plan, planPull, pull } from './pull.ts';
import { Shelf } from './shelf.ts';
import { sourceOf } from './source.ts';

const ALTERNATIVES =
  'Instead you can pass --model another model or the path of a GGUF file, use a server (--provider ollama), or log in to a provider (harness login).';

export interface Found {
  name: string;
  /** Of the GGUF file, or the first part of a split one. */
  path: string;
}

export interface Fetching {
  ui: Ui;
  signal: AbortSignal;
  /** The user asked for this very download, so they are not asked again, and it need not fit in memory now. */
  isOrdered?: boolean;
}

/** Adds the other ways to get a model to a failure. */
export function withAlternatives(error: unknown): unknown {
  const isPlain = error instanceof Error && !(error instanceof UsageError) && error.name !== 'AbortError';
  return isPlain ? new Error(`${messageOf(error).replace(/\.?$/, '.')} ${ALTERNATIVES}`, { cause: error }) : error;
}

/** Finds models on this machine, and downloads those that are not here. */
export class Supply {
  readonly shelf: Shelf;
  readonly #setup: Setup;

  constructor(setup: Setup) {
    this.shelf = new Shelf(setup.state);
    this.#setup = setup;
  }

  /** `undefined` for a model that has yet to be downloaded. */
  pathOf(name: string): string | undefined {
    const source = sourceOf(name, this.#setup);
    if ('path' in source) return source.path;
    const [first] = this.shelf.find(source);
    return first && this.shelf.pathOf(first);
  }

  /** The names to try when none is given: the best that is here already, or else those that fit in memory. */
  defaults(): string[] {
    const fitting = offersWithin(availableMemory());
    const here = [...fitting, ...OFFERS.toReversed()].find(({ name, isOptIn }) => !isOptIn && this.pathOf(name));
    return (here ? [here] : fitting).map(({ name }) => name);
  }

  /** Of the offered models that are here or would fit, and of the others that are here. */
  names(): string[] {
    const offered = OFFERS.filter(({ name, memory }) => this.pathOf(name) || memory <= availableMemory());
    const taken = offered.map(({ name }) => this.pathOf(name));
    const others = this.shelf
      .files()
      .filter((file) => /\.gguf$/i.test(file.path) && !taken.includes(this.shelf.pathOf(file)));
    return [...offered.map(({ name }) => name), ...others.map(({ repository, path }) => `${repository}/${path}`)];
  }

  /** The first of `names` that is here or that the hub gives out. Mirrors often hold only some. */
  async obtain(names: readonly string[], fetching: Fetching): Promise<Found> {
    for (const [at, name] of names.entries()) {
      try {
        return { name, path: this.pathOf(name) ?? (await this.#download(name, fetching)) };
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        if (at === names.length - 1)
          throw new Error(`${error.message} Check the name; a gated model needs a valid HF_TOKEN.`);
        fetching.ui.warn(`${error.message} Trying ${names[at + 1]}.`);
      }
    }
    const least = formatBytes(Math.min(...OFFERS.map(({ memory }) => memory)));
    throw new Error(`The smallest model needs ${least} of memory, and ${formatBytes(availableMemory())} is available.`);
  }

  async #download(name: string, { ui, signal, isOrdered }: Fetching): Promise<string> {
    const source = sourceOf(name, this.#setup);
    if ('path' in source) return source.path;
    const hub = new Hub(this.#setup.env);
    const plan = await planPull(source, hub, this.shelf, signal);
    if (!isOrdered && plan.modelBytes > availableMemory())
      throw new Error(
        `${name} takes over ${formatBytes(plan.modelBytes)} of memory, and ${formatBytes(availableMemory())} is available.`,
      );
    assertRoom(plan, this.shelf);
    const notice = `${name} is a download of ${describe(plan)} from ${hub.host}, into ${this.shelf.folder}.`;
    if (isOrdered || !ui.interactive) ui.warn(notice);
    else if (!(await ui.confirm(`${notice} Download it?`))) throw new Error('Nothing was downloaded.');
    await pull(plan, hub, this.shelf, ui, signal);
    const path = this.pathOf(name);
    if (!path) throw new Error(`${source.repository} lacks a part of that model.`);
    return path;
  }
}

const describe = ({ downloadBytes, modelBytes, checkpoint }: Plan): string =>
  formatBytes(downloadBytes) + (checkpoint ? ` (about ${formatBytes(modelBytes)} once converted)` : '');
