// What joins a session's running commands to the person at the keyboard.
import type { ServiceKey } from '../../core/context.ts';
import type { TerminalSize } from '../../core/host.ts';

/** A job's screen. The only escapes in `rows` are colours. */
export interface Frame {
  rows: string[];
  cursor: { row: number; column: number };
  /** The program wants these, which change what keys send. */
  hasApplicationCursor: boolean;
  hasBracketedPaste: boolean;
}

/** A job's terminal, while the user has it. */
export interface HeldTerminal {
  title: string;
  ended: Promise<unknown>;
  /** The program is gone, though `ended` waits for the user to finish a password. */
  isOver(): boolean;
  frame(): Frame;
  onChange(listener: () => void): void;
  resize(size: TerminalSize): void;
  /** These keys are kept from the model and the log. */
  type(keys: string): void;
}

export interface Takeover {
  /** Whether the user is at this terminal, and not at another client of the session. */
  isAtHand(): boolean;
  /** Resolves when the user leaves, or the job ends. */
  show(terminal: HeldTerminal): Promise<void>;
}

/** From a front end that can hand its keyboard and screen to a job. */
export const TAKEOVER: ServiceKey<Takeover> = { name: 'takeover' };

/** For each command that a call is waiting for, the way to let it go on as a job. */
export const FOREGROUND: ServiceKey<Set<() => void>> = { name: 'foreground', isInherited: true };
