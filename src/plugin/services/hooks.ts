import type { HookEvent } from '../../config/hook-events.ts';
import type { ServiceKey } from '../../core/context.ts';

/** Runs hooks that are written as in the settings but come from elsewhere, such as a skill's frontmatter. */
export interface UserHooks {
  /**
   * Puts `hooks` in force until the function returned is called; those of the top session hold for its children too.
   * The caller has seen to trust. Faults are reported under `source`.
   * Adding a source again replaces what it added before.
   * `variables` are set in the environment of commands, and replace `${NAME}` where there is no shell.
   * With the `scope` `project`, commands run where the project is, and otherwise on this machine.
   */
  add(source: string, hooks: unknown, variables?: Readonly<Record<string, string>>, scope?: string): () => void;
}

export const USER_HOOKS: ServiceKey<UserHooks> = { name: 'user-hooks' };

/** Is told that a hook starts, and gives a function to be told how it ended. */
export type HookWatcher = (
  event: HookEvent,
  name: string,
) => (outcome: 'success' | 'error' | 'cancelled', summary: string) => void;

export const HOOK_WATCHER: ServiceKey<HookWatcher> = { name: 'hook-watcher', isInherited: true };
