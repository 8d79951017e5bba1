import type { Offer } from '../core/context.ts';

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
