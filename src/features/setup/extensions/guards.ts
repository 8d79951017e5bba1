// Tells whether an extension that is not active would have been a guard. Its code can't be run to find out.
import { join } from 'node:path';
import type { Hooks, Setup } from '../../../plugin/index.ts';
import { readSaved, readStored, writeStored } from '../../../plugin/settings.ts';
import { attempt, hashOf } from '../../../util/index.ts';

const GUARD_HOOKS = ['beforePrompt', 'beforeTool', 'afterTool'] as const;

export const hasGuards = (hooks: Hooks | undefined): boolean => GUARD_HOOKS.some((name) => hooks?.[name]);

const recordOf = (path: string, { state }: Setup): string => join(state, 'guards', `${hashOf(path)}.json`);
const wasGuard = (path: string, setup: Setup): boolean =>
  attempt(() => readStored(recordOf(path, setup)))?.isGuard === true;

/** Is told at each activation, so that it is known once the code has changed. */
export function rememberGuard(path: string, isGuard: boolean, setup: Setup): void {
  if (!setup.readsUserFiles || isGuard === wasGuard(path, setup)) return;
  attempt(() => writeStored(recordOf(path, setup), { path, isGuard }));
}

/** It was one when it last ran, or its text now names a guard's hook. */
export function mayBeGuard(path: string, setup: Setup): boolean {
  const text = attempt(() => readSaved(path)) ?? '';
  return wasGuard(path, setup) || GUARD_HOOKS.some((name) => text.includes(name));
}
