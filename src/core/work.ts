// Where the features for long work meet.
import type { Ending, SessionEvent } from './events.ts';
import type { ServiceKey } from './extension.ts';

export const TODOS: ServiceKey<{ unfinished(): string[] }> = { name: 'todos' };

export const GOAL: ServiceKey<{ isActive(): boolean }> = { name: 'goal' };

/** Gives the goal or loop that will review the running turn, with the command that it then runs. */
export const REVIEW: ServiceKey<() => { check: string | undefined } | undefined> = { name: 'review' };

/** The reasons of the rewrites that hide the conversation, once or more, and of the one that brings it back. */
export const SET_ASIDE = 'set aside';
export const BROUGHT_BACK = 'brought back';

export interface CheckResult {
  /** `unrun` when it was refused or could not be started, and `output` then says why. */
  outcome: 'passed' | 'failed' | 'unrun';
  output: string;
}

/** What long work needs of the session at the top. A child has no such service. */
export interface Oversight {
  /** Gives a function that unsubscribes. */
  subscribe(listener: (event: SessionEvent) => void): () => void;
  /** Ends the running prompt at once, as an interrupt does, but with this ending. */
  cutOff(ending: Ending): void;
  /** Runs a command that the user gave as a check, in the project folder, as if a rule allowed it. */
  runCheck(command: string): Promise<CheckResult>;
}

export const OVERSIGHT: ServiceKey<Oversight> = { name: 'oversight' };
