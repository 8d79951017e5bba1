import { join } from 'node:path';
import { realPathOf } from '../../../plugin/files.ts';
import type { Setup } from '../../../plugin/index.ts';
import { heeds } from '../../../plugin/settings.ts';

export const PROJECT_FOLDER = '.harness-code/extensions';

/** Each is absent where it is not read. In the home folder, the project's is the user's own. A far one's is never read. */
export function foldersOf(setup: Setup): { user?: string; project?: string } {
  const { state, root, readsUserFiles } = setup;
  if (!readsUserFiles) return {};
  const user = heeds(setup, 'user') ? join(state, 'extensions') : undefined;
  if (setup.remote) return { user };
  const isHome = realPathOf(join(root, '.harness-code')) === state;
  return { user, project: isHome || !heeds(setup, 'project') ? undefined : join(root, PROJECT_FOLDER) };
}
