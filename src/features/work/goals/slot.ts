import type { Hooks } from '../../../plugin/index.ts';

/** Holds the hooks of the goal or loop that is running, so that the manifest can call them without loading it. */
export const hookSlot = (): { run?: Pick<Hooks, 'beforeTurn' | 'beforeRequest' | 'afterTurn'> } => ({});
