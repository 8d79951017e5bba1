import type { ServiceKey } from '../../core/context.ts';

type Variables = Readonly<Record<string, string | undefined>>;

/** What decides how much of its state the shell may give a command. */
export interface ShellPolicy {
  /** The same variables, less those that hold a provider's key. */
  withoutKeys(variables: Variables): Variables;
  /** The deny and ask rules about commands. */
  stoppingRules(): { tool: string; specifier: string | undefined; text: string; source: string }[];
  /** Whether the mode or a rule lets any command run, whatever its words. */
  allowsAnyCommand(): boolean;
  canAsk(): boolean;
}

export const SHELL_POLICY: ServiceKey<ShellPolicy> = { name: 'shell-policy' };
