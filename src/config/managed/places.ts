// Where an administrator's settings are. No variable or flag has a say in that.
import { lstatSync } from 'node:fs';
import { userInfo } from 'node:os';
import { unlessAbsent } from '../../host/files.ts';
import { unreadable } from '../file.ts';

/** `folder` holds files, `profile` is a macOS configuration profile, and `registry` a key of Windows's. */
export interface ManagedPlace {
  kind: 'folder' | 'profile' | 'registry';
  path: string;
  isClaudes: boolean;
}

const claudes = (kind: ManagedPlace['kind'], path: string): ManagedPlace => ({ kind, path, isClaudes: true });
const ours = (path: string): ManagedPlace => ({ kind: 'folder', path, isClaudes: false });

/** Lowest first. */
function placesOn(platform: string): ManagedPlace[] {
  if (platform === 'win32') {
    return [
      claudes('folder', 'C:\\Program Files\\ClaudeCode'),
      claudes('registry', 'HKLM\\SOFTWARE\\Policies\\ClaudeCode'),
      ours('C:\\Program Files\\HarnessCode'),
    ];
  }
  if (platform !== 'darwin') return [claudes('folder', '/etc/claude-code'), ours('/etc/harness-code')];
  return [
    claudes('folder', '/Library/Application Support/ClaudeCode'),
    claudes('profile', '/Library/Managed Preferences/com.anthropic.claudecode.plist'),
    claudes('profile', `/Library/Managed Preferences/${userInfo().username}/com.anthropic.claudecode.plist`),
    ours('/Library/Application Support/HarnessCode'),
  ];
}

/** A link to nothing counts. Throws when it can't tell, since a policy may be there. */
export function isPresent(path: string): boolean {
  try {
    return unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** The places that may hold managed settings. On most machines there are none, and nothing more is loaded. */
export const managedPlaces = (): ManagedPlace[] =>
  placesOn(process.platform).filter(({ kind, path }) => kind === 'registry' || isPresent(path));
