import type { ServiceKey } from './extension.ts';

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

/** A check in a command line, as it was written, with its status each time that it ran. */
export interface Stage {
  command: string;
  exitCodes: number[];
  /** When it first ended, where that is known by the clock that dates the project's files. */
  endedAt?: number;
}

/** The status of a program that a broken pipe has ended. */
export const CUT_OFF = 141;
