import type { Footprint, NamedPath } from '../core/gate.ts';
import type { GitPart } from './git/opening.ts';
import type { Rule } from './rules/rule.ts';

/** The paths that are opened to a confined command. */
export interface Grant {
  readable: string[];
  writable: string[];
}

/**
 * From the most lenient to the strictest. A hook, or in auto mode the small model, answers an `ask`, but never an `askPerson`.
 * No rule or mode can waive a `mustAsk`.
 */
const ANSWERS = ['run', 'ask', 'askPerson', 'mustAsk', 'refuse'] as const;

/** A change to the settings that a person can pick, so as not to be asked again. */
export interface Remedy {
  label: string;
  allow?: string[];
  excludedCommands?: string[];
  allowedDomains?: string[];
  allowedPorts?: number[];
  acceptsEdits?: boolean;
  /** It holds for this session only. */
  isUnsaved?: boolean;
}

export interface Verdict {
  answer: (typeof ANSWERS)[number];
  /** Completes "because …". */
  reason: string;
  /** Tells apart the verdicts that code must recognise. */
  code?: 'plan_mode';
  /** The narrowest first. */
  remedies?: Remedy[];
  /** With no remedy to offer, the rule that would still spare the question. */
  exactRule?: string;
  /** What the call may write in the sandbox, where `cache` is for servers. Absent when it is not confined. */
  confine?: 'nothing' | 'cache' | 'project';
  /**
   * The confined call shares the session's localhost, and may ask for hosts. With `install`, registries need no asking.
   */
  network?: 'ask' | 'install';
  /** The parts of the line, where git needs a different sandbox from other programs. */
  gitParts?: GitPart[];
  /** The command is a skill's own script, which may keep notes in the project's .claude. */
  keepsState?: boolean;
  /** The command runs git, which may have to compare files though it can't write in .git. */
  readsRepository?: boolean;
  /** Paths that stay read-only in the sandbox, since undo has no copy of them. */
  unrecoverable?: string[];
  /** What a person's approval adds, all of which the reason names: some paths, or the way out of the sandbox. */
  grant?: Grant | 'exit';
  /** Every path that a command can change, when that is known. */
  writes?: string[];
  named?: NamedPath[];
  footprint?: Footprint;
  /** The folders in which the command runs git to read. */
  gitFolders?: string[];
}

/** The strictest verdict. Of several that are equally strict, the first. */
export function strictest(verdicts: readonly Verdict[]): Verdict | undefined {
  const rank = ({ answer }: Verdict): number => ANSWERS.indexOf(answer);
  return verdicts.reduce<Verdict | undefined>(
    (most, verdict) => (most && rank(most) >= rank(verdict) ? most : verdict),
    undefined,
  );
}

export const PLANNING: Verdict = { answer: 'refuse', code: 'plan_mode', reason: 'plan mode allows no changes' };
export const BYPASSED: Verdict = { answer: 'run', reason: 'permissions are bypassed' };

export const deniedBy = ({ text }: Rule): Verdict => ({ answer: 'refuse', reason: `the rule ${text} denies it` });
export const askedBy = ({ text }: Rule): Verdict => ({ answer: 'mustAsk', reason: `the rule ${text} asks for it` });
export const allowedBy = ({ text }: Rule): Verdict => ({ answer: 'run', reason: `the rule ${text} allows it` });

/** The remedy of saving one allow rule. */
export const allowing = (rule: string): Remedy => ({ label: rule, allow: [rule] });
