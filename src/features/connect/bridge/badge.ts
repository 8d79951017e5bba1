import type { Context } from '../../../plugin/index.ts';
import { MANAGERS } from './managers.ts';
import { managerInUse } from './service.ts';
import { badgeSlot } from './slot.ts';

const REFRESH_MS = 60_000;

/** Says whether the service runs, for as long as it is meant to. */
class Badge {
  readonly #context: Context;
  #timer: NodeJS.Timeout | undefined;
  #latest: Promise<string | undefined> | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Nothing waits for the manager's answer. */
  refresh(): void {
    clearTimeout(this.#timer);
    const look = this.#look().catch(() => 'chat unknown');
    this.#latest = look;
    void look.then((text) => {
      if (this.#latest !== look) return;
      this.#context.ui.badge('bridge', text);
      if (text) this.#timer = setTimeout(() => this.refresh(), REFRESH_MS).unref();
    });
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#latest = undefined;
  }

  async #look(): Promise<string | undefined> {
    const name = await managerInUse(this.#context);
    return name && ((await MANAGERS[name](this.#context).isRunning()) ? 'chat on' : 'chat down');
  }
}

export function refreshBadge(context: Context): void {
  const slot = context.once(badgeSlot);
  slot.badge ??= new Badge(context);
  slot.badge.refresh();
}
