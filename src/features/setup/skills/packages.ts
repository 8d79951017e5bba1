// The skills that a subfolder, such as a package of a monorepo, keeps for itself.

import type { Context, Setup } from '../../../plugin/index.ts';
import { DEFINITION_FOLDERS, heeds, type Place } from '../../../plugin/settings.ts';
import { displayPath, foldersDownTo, isWithin } from '../../../util/index.ts';

const RECORD = 'skills.package';

const readsProjects = (setup: Setup): boolean => setup.readsUserFiles && heeds(setup, 'project');

const placesIn = (folder: string, { cwd }: Setup): Place[] =>
  DEFINITION_FOLDERS.map((name) => ({
    path: `${folder}/${name}/skills`,
    kind: 'skill',
    scope: 'project',
    package: displayPath(folder, cwd),
  }));

/** Those of the packages that work has reached, unless the session has since moved to another folder. */
export function packagePlaces(context: Context): Place[] {
  const { setup } = context;
  return (readsProjects(setup) ? (context.records(RECORD) as string[]) : [])
    .filter((folder) => setup.folders.some((top) => top !== folder && isWithin(top, folder)))
    .flatMap((folder) => placesIn(folder, setup));
}

/** Records the packages on the way to `paths`, and says whether one is new. Folders join `looked`, and are then skipped. */
export async function reachPackages(paths: readonly string[], looked: Set<string>, context: Context): Promise<boolean> {
  const { setup, workspace, cwd } = context;
  if (!readsProjects(setup)) return false;
  const folders = [...new Set(paths.flatMap((path) => foldersDownTo(path, setup.folders)))].filter(
    (folder) => !looked.has(folder) && !context.records(RECORD).includes(folder),
  );
  // Work trees are kept in the agents' own folders, and hold copies of the project's skills.
  const isOwn = (folder: string): boolean =>
    displayPath(folder, cwd)
      .split('/')
      .some((name) => DEFINITION_FOLDERS.includes(name));
  for (const folder of folders) looked.add(folder);
  const places = folders
    .filter((folder) => !isOwn(folder))
    .flatMap((folder) => placesIn(folder, setup).map(({ path }) => ({ folder, path })));
  const statuses = places.length > 0 ? await workspace.inspect(places.map(({ path }) => path)) : [];

  let hasNew = false;
  for (const folder of new Set(places.flatMap(({ folder }, at) => (statuses[at] ? folder : [])))) {
    // What git ignores is a dependency or a build's output.
    const { listWithGit } = await import('../../../plugin/shell.ts');
    if (await listWithGit(['check-ignore', folder], cwd, workspace)) continue;
    context.record(RECORD, folder);
    hasNew = true;
  }
  return hasNew;
}
