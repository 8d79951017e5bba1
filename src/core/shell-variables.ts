import type { ServiceKey } from './context.ts';

/** Added to the environment of the agent's shell. */
export const SHELL_VARIABLES: ServiceKey<Readonly<Record<string, string>>> = {
  name: 'shell-variables',
  isInherited: true,
};
