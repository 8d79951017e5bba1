import type { Context } from '../../../plugin/index.ts';
import { MANAGERS } from './managers.ts';
import { managerInUse } from './service.ts';
import { badgeSlot } from './slot.ts';

const REFRESH_MS = 60_000;

async function stateOf(context: Context): Promise<string | undefined> {
  const name = await managerInUse(context);
  return name && ((await MANAGERS[name](context).isRunning()) ? 'chat on' : 'chat down');
}

/** Shows whether the service runs, for as long as it is meant to. Nothing waits for the manager's answer. */
export function refreshBadge(context: Context): void {
  const slot = context.once(badgeSlot);
  clearTimeout(slot.timer);
  const look = stateOf(context).catch(() => 'chat unknown');
  slot.latest = look;
  void look.then((text) => {
    if (slot.latest !== look) return;
    context.ui.badge('bridge', text);
    if (text) slot.timer = setTimeout(() => refreshBadge(context), REFRESH_MS).unref();
  });
}
