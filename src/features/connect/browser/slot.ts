import type { Browser } from './browser.ts';

/** For `context.once`. Each session and subagent has a browser of its own, from its first `open`. */
export const slot = (): { browser?: Browser } => ({});
