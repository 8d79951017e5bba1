import type { Context, Host, PathStatus } from '../../../plugin/index.ts';
import { UsageError } from '../../../util/index.ts';
import { projectOf } from '../shared/search/project.ts';
import { settingsOf } from './inputs.ts';

export type OwnScope = 'project' | 'global';
/** Claude Code's are read, never written. */
export type Scope = OwnScope | 'claude';
export const SCOPES: readonly Scope[] = ['project', 'global', 'claude'];

export const INDEX_FILE = 'MEMORY.md';

export const isMemoryFile = (name: string): boolean => /^[^.].*\.md$/s.test(name) && name !== INDEX_FILE;

/** The path of one of harness's own files in a folder of memories, such as the lock or the search index. */
export const housekeeping = (folder: string, name: string): string => `${folder}/.harness/${name}`;

/** The status of each path. For a link it is that of the target, which is what people edit. */
export async function statusesOf(paths: readonly string[], host: Host): Promise<(PathStatus | undefined)[]> {
  const statuses = await host.inspect(paths);
  for (const [at, path] of paths.entries())
    if (statuses[at]?.kind === 'link')
      [statuses[at]] = await host.inspect([await host.realPath(path).catch(() => path)]);
  return statuses;
}

/** Rejects when memory is off. */
export async function folderPathsOf(context: Context): Promise<Record<Scope, string>> {
  if (!settingsOf(context).enabled) throw new UsageError('Memory is off. The setting memory.enabled turns it on.');
  const { state, claude } = context.setup;
  const { home, key } = await projectOf(context);
  return {
    project: `${state}/memory/${key}`,
    global: `${state}/memory/global`,
    claude: `${claude}/projects/${home.replace(/[^A-Za-z0-9]/g, '-')}/memory`,
  };
}
