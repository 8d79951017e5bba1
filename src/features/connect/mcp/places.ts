import { join } from 'node:path';
import type { Setup } from '../../../plugin/index.ts';

/** Lowest first. */
export const projectFiles = ({ root, cwd }: Setup): string[] =>
  [...new Set([root, cwd])].map((folder) => join(folder, '.mcp.json'));

export const claudeFile = ({ home, claude, env }: Setup): string =>
  join(env.CLAUDE_CONFIG_DIR ? claude : home, '.claude.json');

export const storedFile = ({ state }: Setup, kind: 'catalogues' | 'logins' | 'switches', key: string): string =>
  join(state, 'mcp', kind, `${key}.json`);
