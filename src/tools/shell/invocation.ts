import type { Restrictions } from '../../core/action.ts';

/** A command line that has passed the gate, and how it is to run. */
export interface ShellCall {
  command: string;
  cwd: string;
  timeoutMs: number | undefined;
  restrictions: Restrictions | undefined;
  /** It is one piece of a line, and the next must start where it ends. */
  isPart?: boolean;
  /** The user typed it. */
  isUsers?: boolean;
}
