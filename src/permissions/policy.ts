import type { Places } from '../config/places.ts';
import type { SandboxPaths } from '../config/sandbox.ts';
import type { Host } from '../core/host.ts';
import type { FileWatch } from './loss/file-watch.ts';
import type { Rules } from './rules/rule.ts';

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
    /** A host or port that is not listed is refused without a question. */
    strictAllowlist?: boolean;
    /** With `false`, being confined is no reason to run a command unasked. */
    autoAllows?: boolean;
    /** Absolute, and may have wildcards. */
    paths?: SandboxPaths;
    /** Whether a sandbox works on this machine. The check starts a process, so call it only when it matters. */
    isAvailable(): Promise<boolean>;
  };
  /** The files that rules keep from being read, as far as they can be listed. */
  deniedFiles(): Promise<string[]>;
  /** The `.git` of each submodule, or other repository, that the index of the one at `top` lists under `folder`. */
  nestedRepositories(folder: string, top: string): Promise<string[]>;
  /** What undo could bring back. Absent where nothing is at stake, as in a child's own checkout. */
  cover?(...paths: Parameters<FileWatch['cover']>): ReturnType<FileWatch['cover']> | undefined;
}

/**
 * Whether `sandbox.filesystem` denies any path. Only the sandbox can enforce that, so every command then runs there, in
 * every mode.
 */
export const hasPathLimits = ({ sandbox: { paths } }: Policy): boolean =>
  paths !== undefined && paths.denyRead.length + paths.denyWrite.length > 0;
