import type { Command } from './extension.ts';
import type { Tool } from './tool.ts';
import type { Choice } from './ui.ts';

/** What an extension finds only once it runs, such as a server's tools or the user's own commands. */
export interface Offer {
  tools?: readonly Tool[];
  commands?: readonly Command[];
  /** What `@` completes to, besides files. */
  mentions?: readonly Choice[];
  /** More is on its way under these names. `until` is bounded, and never rejects. A function is told what is wanted. */
  pending?: { prefix: string; until: Promise<unknown> | ((name?: string) => Promise<unknown>) };
}

/** The offers of a session, which its children see too. What is declared up front keeps its name against them. */
export class Offers {
  readonly #byOwner = new Map<string, Offer>();
  /** Goes up with every change. */
  version = 0;

  set(owner: string, offer: Offer | undefined): void {
    if (offer) this.#byOwner.set(owner, offer);
    else this.#byOwner.delete(owner);
    this.version += 1;
  }

  /** In an order that does not depend on which server answered first. */
  all(): Offer[] {
    return [...this.#byOwner].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, offer]) => offer);
  }

  /** Waits for those who may yet offer `name`, or with no name for all. */
  async settled(name?: string): Promise<void> {
    const waits = this.all().map(({ pending }) => (name?.startsWith(pending?.prefix ?? '') ?? true) && pending?.until);
    await Promise.all(waits.map((until) => (typeof until === 'function' ? until(name) : until)));
  }
}

/** The first of each name. */
export function distinct<T extends { name: string }>(items: readonly T[]): T[] {
  const names = new Set<string>();
  return items.filter(({ name }) => !names.has(name) && names.add(name));
}
