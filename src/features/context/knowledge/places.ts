import type { Context } from '../../../plugin/index.ts';
import { hashOf, UsageError } from '../../../util/index.ts';
import { projectOf } from '../shared/search/project.ts';
import { settingsOf } from './settings.ts';

export type Scope = 'project' | 'global';

/** Where a library is kept. */
export interface LibraryPaths {
  scope: Scope;
  index: string;
  sources: string;
}

/** Rejects when the feature is off. */
export async function libraryPathsOf(scope: Scope, context: Context): Promise<LibraryPaths> {
  if (!settingsOf(context).enabled)
    throw new UsageError('The knowledge library is off. The setting knowledge.enabled turns it on.');
  const { state, remote } = context.setup;
  // A library holds paths, which mean something on one machine only.
  const global = remote ? `global.${hashOf(remote.origin).slice(0, 12)}` : 'global';
  const folder = `${state}/knowledge/${scope === 'global' ? global : (await projectOf(context)).key}`;
  return { scope, index: `${folder}/index.db`, sources: `${folder}/sources.json` };
}

/** The libraries that hold something. It opens none of them. */
export async function filledLibraries(context: Context): Promise<LibraryPaths[]> {
  const locations = [await libraryPathsOf('project', context), await libraryPathsOf('global', context)];
  const statuses = await context.local.inspect(locations.map(({ sources }) => sources));
  return locations.filter((_place, at) => statuses[at]);
}

/** Also those that have been emptied, or have lost their list of sources. */
export async function existingLibraries(context: Context): Promise<LibraryPaths[]> {
  const locations = [await libraryPathsOf('project', context), await libraryPathsOf('global', context)];
  const statuses = await Promise.all(locations.map(({ index, sources }) => context.local.inspect([index, sources])));
  return locations.filter((_place, at) => statuses[at]?.some(Boolean));
}
