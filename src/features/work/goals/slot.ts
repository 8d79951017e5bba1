import type { Run } from './run.ts';

/** Holds the goal or loop that is running, so that the manifest can pass it hooks without loading it. */
export const hookSlot = (): { run?: Run } => ({});
