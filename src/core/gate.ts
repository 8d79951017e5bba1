import type { JsonObject } from '../util/index.ts';
import type { Effect, Restrictions } from './action.ts';
import type { View } from './ui.ts';

export const PERMISSION_MODES = ['default', 'acceptEdits', 'auto', 'plan', 'dontAsk', 'bypassPermissions'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** A prepared call, as the gate, people and the log see it. */
export interface Intent {
  callId: string;
  tool: string;
  input: JsonObject;
  summary: string;
  effects: Effect[];
  subject?: string;
  preview?: View;
  /** An extension made the call, not the model. */
  aside?: boolean;
  /** The subagent whose call it is. */
  agent?: string;
  /** The user typed it as a command of their own. */
  typed?: boolean;
}

export interface Decision {
  allowed: boolean;
  reason: string;
  /** It ran in the sandbox. */
  confined?: boolean;
  /** For a call that nobody could be asked about: the flag that would allow it. */
  fix?: string;
}

export interface NamedPath {
  kind: 'read' | 'write';
  realPath: string;
}

/** What a command line tells of the files that it changes. */
export interface Footprint {
  /** The files and folders that it names for changing. */
  targets: string[];
  /** It runs a program that may change others. */
  isOpen: boolean;
  /** The subcommands with which it may change a repository. */
  git: string[];
  /** Where the scripts that it runs may be. */
  scripts: string[];
  /** What the sandbox keeps from it. Absent when it is not confined. */
  readOnly?: readonly string[];
  /** It is confined, and git may change the repository even so. */
  opensGit?: boolean;
}

/** A decision, with what the gate has found out on the way to it. Only the decision is logged. */
export interface Clearance extends Decision {
  restrictions?: Restrictions;
  /** The call is not let through as it is, but is to be put to the gate again with this input. */
  rewritten?: JsonObject;
  /** A person gave the answer, or wrote the input in `rewritten`. */
  isByPerson?: boolean;
  /** Every path that a command can change, when that is known. */
  writes?: string[];
  /** The paths that a command names, with links resolved. It may touch others. */
  named?: NamedPath[];
  footprint?: Footprint;
}

/** The reason of a decision on a call that a person made themselves. */
export const USER_TYPED = 'the user typed it';

/** An extension's word on a call. It waives only an ordinary question, never one that is for a person alone. */
export interface Advice {
  answer: 'allow' | 'ask';
  /** Completes "because …". */
  reason: string;
}

/** Why a call needs approval, and the rules that would spare the question next time. */
export interface Concern {
  reason: string;
  rules: string[];
}

/** An answer in a person's place. With `input`, it is the call with that input that is allowed. */
export interface Ruling extends Decision {
  input?: JsonObject;
}

/** What the extensions of the calling session have to say to the gate. */
export interface DecideOptions {
  advice?: Advice;
  /** A person wrote this very input, so they are not asked about it. What refuses it still does. */
  isPersonsOwn?: boolean;
  /** Is asked before a person would be. */
  rule?(concern: Concern): Promise<Ruling | undefined>;
  /** The question has been put to a person. */
  onAsked?(): void;
}

export interface Gate {
  /** May wait for a person. Anything but a clear yes is a refusal. */
  decide(intent: Intent, signal: AbortSignal, options?: DecideOptions): Promise<Clearance>;
  /** Tells the files that a search of `root` must leave out. */
  hiddenUnder(root: string): (path: string) => boolean;
}
