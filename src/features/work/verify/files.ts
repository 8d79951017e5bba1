import { isCache, type ProjectTree } from '../../../plugin/files.ts';
import { type Context, isProse } from '../../../plugin/index.ts';
import { displayPath, hostPath, isWithin } from '../../../util/index.ts';

const INSTALLED = /(?:^|\/)(?:node_modules|\.tox|\.venv)\//;
/** Editors and agents keep their state here. */
const OF_A_TOOL = /(?:^|\/)(?:\.idea\/|\.[^/]+\.sw[a-p]$|\.(?:claude|harness-code)\/[^/]+\.local\.json$)/;
const ONLY_FOR_PEOPLE =
  /\.(?:md|markdown|rst|adoc|log)$|(?:^|\/)(?:README|LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|COPYING|\.gitignore)(?:\.txt)?$/i;
const TEST_DATA = /(?:^|\/)(?:tests?|specs?|fixtures?|testdata|__\w+__)\/.*(?<!\.log)$/;
const FOLDERS_AT_ONCE = 200;

/** What tools leave behind, and the session's own files, are nobody's work. */
export const isWork = (path: string, context: Context): boolean =>
  !isLeftover(path, context) && !INSTALLED.test(displayPath(path, context.cwd));

function isLeftover(path: string, { cwd, scratch }: Context): boolean {
  const name = displayPath(path, cwd);
  return isWithin(scratch, path) || name.split('/').some(isCache) || OF_A_TOOL.test(name);
}

export const isInProject = (path: string, { cwd, setup }: Context): boolean =>
  [cwd, ...setup.folders].some((folder) => isWithin(folder, path));

/** Whether a change to this file calls for a check. */
export const isCode = (path: string, context: Context): boolean =>
  isWork(path, context) && isInProject(path, context) && !isProse(path);

/** Whether a check could come out otherwise once this file has changed. */
export function isInput(path: string, context: Context): boolean {
  const name = displayPath(path, context.cwd);
  return (
    isInProject(path, context) && !isLeftover(path, context) && (!ONLY_FOR_PEOPLE.test(name) || TEST_DATA.test(name))
  );
}

/** Whether any input has changed, since `tree` was taken, in the folders that it did not look into. */
export async function hasSkippedChanged(
  { skipped, takenAt }: Pick<ProjectTree, 'skipped' | 'takenAt'>,
  context: Context,
  signal: AbortSignal,
): Promise<boolean> {
  const { workspace } = context;
  const isRead = (path: string): boolean => isInput(path, context) && hostPath.basename(path) !== '.cache';
  for (let paths = skipped.filter(isRead), folders: string[] = []; paths.length + folders.length > 0; ) {
    signal.throwIfAborted();
    const statuses = await workspace.inspect(paths);
    if (statuses.some((status) => status && status.kind !== 'folder' && status.changedAt > takenAt)) return true;
    folders = folders.concat(paths.filter((_, at) => statuses[at]?.kind === 'folder'));
    const listed = folders.splice(-FOLDERS_AT_ONCE).map(async (folder) => {
      const [[status], entries] = await Promise.all([
        workspace.inspect([folder]),
        workspace.list(folder).catch(() => []),
      ]);
      const inner = entries.map(({ name }) => `${folder}/${name}`);
      // A folder changes when a file is removed from it, but also when it gains a cache.
      return { inner: inner.filter(isRead), hasLost: (status?.changedAt ?? 0) > takenAt && inner.every(isRead) };
    });
    const found = await Promise.all(listed);
    if (found.some(({ hasLost }) => hasLost)) return true;
    paths = found.flatMap(({ inner }) => inner);
  }
  return false;
}
