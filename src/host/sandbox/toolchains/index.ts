import type { Confinement } from '../../../core/confinement.ts';
import type { Environment } from '../../supervisor.ts';

/** What package managers need in the sandbox. */
export interface Toolchains {
  env: Environment;
  /** Flags for bubblewrap, which come after all its other mounts. */
  mounts: string[];
  /** Runs confined, with the command as its arguments. */
  prefix: string[];
}

export interface ToolchainOptions {
  confinement: Confinement;
  argv: readonly string[];
  cwd: string;
  /** The user's, before anything is withheld. */
  env: Environment;
  /** Whether the session's proxy is there. */
  hasProxy: boolean;
  /** A folder that no confined process can reach. It is made on first use. */
  ownFolder(): string;
}

export async function toolchainsFor(_options: ToolchainOptions): Promise<Toolchains> {
  return { env: {}, mounts: [], prefix: [] };
}
