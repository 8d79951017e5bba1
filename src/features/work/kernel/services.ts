import type { ServiceKey } from '../../../plugin/index.ts';

/** Provided once a session has run Python, so that until then its hooks load nothing. */
export const KERNEL: ServiceKey<{
  subagents: { beforeStop(): Promise<{ continueWith: string } | undefined>; finish(): Promise<void> };
  stop(): Promise<void>;
  close(): Promise<void>;
}> = { name: 'kernel' };

export interface Mode {
  enabled: boolean;
  maxDepth: number;
}

/** The top session's mode, which holds for its children too. */
export const MODE: ServiceKey<() => Mode> = { name: 'kernel.mode', isInherited: true };
