import type { Context } from '../../core/extension.ts';
import { displayPath, isWithin } from '../../core/paths.ts';

const CACHE =
  /(?:^|\/)(?:node_modules|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.gradle|\.tox|\.venv)\/|\.(?:pyc|tsbuildinfo)$|(?:^|\/)\.(?:coverage|eslintcache)$/;
const NOT_CODE =
  /\.(?:md|markdown|rst|adoc|txt|log|png|jpe?g|gif|webp|ico|pdf|docx?)$|(?:^|\/)(?:README|LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|COPYING|\.gitignore)$/i;
const CODE_AS_TEXT = /(?:^|\/)(?:CMakeLists|(?:requirements|constraints)[^/]*)\.txt$/;

/** What tools leave behind, and the session's own files, are nobody's work. */
export const isWork = (path: string, { cwd, scratch }: Context): boolean =>
  !isWithin(scratch, path) && !CACHE.test(displayPath(path, cwd));

export const isInProject = (path: string, { cwd, setup }: Context): boolean =>
  [cwd, ...setup.folders].some((folder) => isWithin(folder, path));

/** Whether a check could come out otherwise once this file has changed. */
export const isCode = (path: string, context: Context): boolean =>
  isWork(path, context) && isInProject(path, context) && (!NOT_CODE.test(path) || CODE_AS_TEXT.test(path));
