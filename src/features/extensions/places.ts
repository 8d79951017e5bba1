import { join } from 'node:path';
import type { Setup } from '../../core/extension.ts';
import { realPathOf } from '../../host/files.ts';

export const PROJECT_FOLDER = '.harness-code/extensions';

/** Each is absent where it is not read. In the home folder, the project's is the user's own. */
export function foldersOf({ state, root, readsUserFiles }: Setup): { user?: string; project?: string } {
  if (!readsUserFiles) return {};
  const user = join(state, 'extensions');
  const isHome = realPathOf(join(root, '.harness-code')) === state;
  return { user, project: isHome ? undefined : join(root, PROJECT_FOLDER) };
}
