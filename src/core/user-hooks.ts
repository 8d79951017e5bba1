import type { ServiceKey } from './extension.ts';

/** Runs hooks that are written as in the settings but come from elsewhere, such as a skill's frontmatter. */
export interface UserHooks {
  /**
   * Puts `hooks` in force for this session and its children, until the function returned is called. The caller has
   * seen to trust; faulty entries are reported under `source`. Adding a source again replaces what it added before.
   * `variables` are set in the environment of commands, and replace `${NAME}` where there is no shell.
   */
  add(source: string, hooks: unknown, variables?: Readonly<Record<string, string>>): () => void;
}

export const USER_HOOKS: ServiceKey<UserHooks> = { name: 'user-hooks' };

/** Added to the environment of the agent's shell. */
export const SHELL_VARIABLES: ServiceKey<Readonly<Record<string, string>>> = {
  name: 'shell-variables',
  isInherited: true,
};
