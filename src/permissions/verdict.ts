import type { Places } from '../config/places.ts';
import type { SandboxPaths } from '../config/sandbox.ts';
import type { Footprint, NamedPath } from '../core/gate.ts';
import type { Host } from '../core/host.ts';
import type { FileWatch } from './file-watch.ts';
import type { GitPart } from './git/plan.ts';
import type { Rules } from './rules.ts';

export interface Policy {
  places: Places;
  /** The project and the added folders, with links resolved. */
  folders: readonly string[];
  /** Further folders that may be read, such as a loaded skill's. */
  readable: string[];
  scratch: string;
  /** The project is a subagent's own checkout. */
  isCheckout?: boolean;
  rules: Rules;
  workspace: Host;
  sandbox: {
    mode: 'auto' | 'always' | 'off';
    excludedCommands: string[];
    allowedDomains: string[];
    deniedDomains?: readonly string[];
    allowedPorts?: number[];
    /** What those lists leave out is refused, and not asked about. */
    strictAllowlist?: boolean;
    /** With `false`, being confined is no reason to run a command unasked. */
    autoAllows?: boolean;
    /** Absolute, and may have wildcards. */
    paths?: SandboxPaths;
    /** Finding out starts a process, so it is asked only when it matters. */
    isAvailable(): Promise<boolean>;
  };
  /** The files that rules keep from being read, as far as they can be listed. */
  deniedFiles(): Promise<{ paths: string[] }>;
  /** The `.git` of each submodule, or other repository, that the index of the one at `top` lists under `folder`. */
  nestedRepositories(folder: string, top: string): Promise<string[]>;
  /** What undo could bring back. Absent where nothing is at stake, as in a child's own checkout. */
  cover?(...paths: Parameters<FileWatch['cover']>): ReturnType<FileWatch['cover']> | undefined;
}

/** Only the sandbox can enforce these, so they send every command there, in every mode. */
export const hasPathLimits = ({ sandbox: { paths } }: Policy): boolean =>
  paths !== undefined && paths.denyRead.length + paths.denyWrite.length > 0;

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

/** What a person can have done so as not to be asked again. */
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
  /** The narrowest first. */
  remedies?: Remedy[];
  /** With no remedy to offer, the rule that would still spare the question. */
  exactRule?: string;
  /** What it may write in the sandbox, where `cache` is for servers. Absent when it is not confined. */
  confine?: 'nothing' | 'cache' | 'project';
  /** There it shares the session's localhost, and may ask for hosts. With `install`, registries need no asking. */
  network?: 'ask' | 'install';
  /** How it runs there, where git needs more than other programs get. */
  gitParts?: GitPart[];
  /** It is a skill's own script, which may keep notes in the project's .claude. */
  keepsState?: boolean;
  /** It runs git, which may have to compare files though it can't write in .git. */
  readsRepository?: boolean;
  /** What stays read-only there, since undo has no copy of it. */
  unrecoverable?: string[];
  /** What a person's approval adds, all of which the reason names: some paths, or the way out of the sandbox. */
  grant?: Grant | 'exit';
  /** Every path that a command can change, when that is known. */
  writes?: string[];
  named?: NamedPath[];
  footprint?: Footprint;
  /** The folders in which it runs git to read. */
  gitFolders?: string[];
}

/** The first of the strictest. */
export function strictest(verdicts: readonly Verdict[]): Verdict | undefined {
  const rank = ({ answer }: Verdict): number => ANSWERS.indexOf(answer);
  return verdicts.reduce<Verdict | undefined>(
    (most, verdict) => (most && rank(most) >= rank(verdict) ? most : verdict),
    undefined,
  );
}

export const PLANNING: Verdict = { answer: 'refuse', reason: 'plan mode allows no changes' };
export const BYPASSED: Verdict = { answer: 'run', reason: 'permissions are bypassed' };
