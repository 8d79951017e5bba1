// Direnv loads a folder's variables at a prompt, and commands have none. Its file is not run here either: an `.envrc` that
// was allowed may still source files that the model has changed, and would do so outside the sandbox.

import { posix } from 'node:path';
import type { Context } from '../../../core/context.ts';
import { displayPath, foldersUp, shellQuoted } from '../../../util/index.ts';
import type { Definitions } from './definitions.ts';
import { launchEnvironment } from './launch-environment.ts';

const createSeen = (): { folders: Set<string>; files: Set<string> } => ({ folders: new Set(), files: new Set() });

/** Tells, once for each file, that a command in `cwd` lacks what the user's terminal would have there. */
export async function direnvRemarks(cwd: string, view: Definitions, context: Context): Promise<string[]> {
  const seen = context.once(createSeen);
  if (seen.folders.has(cwd)) return [];
  seen.folders.add(cwd);
  const variable = (name: string): string =>
    (view.get(name) ?? { value: launchEnvironment(context)[name] }).value ?? '';
  const files = foldersUp(cwd).map((folder) => posix.join(folder, '.envrc'));
  const programs = variable('PATH')
    .split(':')
    .filter(posix.isAbsolute)
    .map((folder) => `${folder}/direnv`);
  const found = await context.workspace.inspect([...files, ...programs]).catch(() => []);
  const file = files.find((_file, at) => found[at]);
  if (!file || seen.files.has(file) || !found.slice(files.length).some(Boolean)) return [];
  const folder = posix.dirname(file);
  if (variable('DIRENV_DIR') === `-${folder}`) return [];
  seen.files.add(file);
  return [
    `direnv has not loaded ${displayPath(file, context.cwd)}. A command that needs it runs as: direnv exec ${shellQuoted(folder)} COMMAND`,
  ];
}
