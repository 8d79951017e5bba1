import { posix } from 'node:path';
import type { Context } from '../../../plugin/index.ts';
import { absolutePath } from '../../../util/index.ts';
import { isFile, isSuppliedBy, pathFolders } from '../shared/programs.ts';

const NAMES = ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser', 'chrome'];
const MAC_APPS = ['Google Chrome', 'Chromium'].map((name) => `Applications/${name}.app/Contents/MacOS/${name}`);

export interface Program {
  path: string;
  /** It lies where the project or the model could have put it. */
  isProjects: boolean;
}

/** The workspace's Chrome: the one in the settings, on the PATH, or in a usual place. Nothing of it is run. */
export async function findChrome({ workspace, settings, setup, scratch }: Context): Promise<Program> {
  const { home, platform } = await workspace.machine();
  if (platform === 'win32') throw new Error('The browser does not work on Windows. It does under WSL.');

  const programAt = async (path: string): Promise<Program | undefined> => {
    if (!(await isFile(path, workspace))) return undefined;
    return { path, isProjects: await isSuppliedBy([setup.root, ...setup.folders, scratch], path, workspace) };
  };

  if (typeof settings.chromePath === 'string') {
    const named = await programAt(absolutePath(settings.chromePath, setup.root, home));
    if (!named) throw new Error(`There is no program at ${settings.chromePath}, which the setting chromePath names.`);
    return named;
  }

  const folders = [...(await pathFolders(workspace)), '/usr/bin', '/opt/google/chrome'];
  const candidates = [
    ...NAMES.flatMap((name) => folders.map((folder) => posix.join(folder, name))),
    ...MAC_APPS.flatMap((app) => [`/${app}`, posix.join(home, app)]),
  ];
  const found = (await Promise.all(candidates.map(programAt))).filter((program) => program !== undefined);
  const best = found.find(({ isProjects }) => !isProjects) ?? found[0];
  if (best) return best;
  throw new Error(
    'Neither Chrome nor Chromium was found. The user can install one (apt-get install chromium, or from google.com/chrome), or give its path in the setting chromePath.',
  );
}
