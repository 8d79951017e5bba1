// Whether git would print a denied file from the index or the history, where no sandbox can hide it.
import { hostPath, isWithin } from '../../util/index.ts';
import type { Policy } from '../policy.ts';
import { deniedInHistory } from '../rules/denied-files.ts';
import { hasFlag, wordsOf } from '../shell/flags.ts';
import type { GitCall } from '../shell/read-only-git.ts';
import { plain } from '../shell/words.ts';
import { namesIn } from './obstacles.ts';
import { quietGit } from './quiet.ts';

const NAMES_ONLY = ['--name-only', '--no-renames', '--no-relative', '-z', '--format='];

/** What the rest of the line may do to the repository: nothing, stage and commit files as they are, or anything. */
export type RepositoryChange = 'none' | 'addsToIt' | 'any';

/** As far as the rest of the line leaves things as they are, git is asked what it would show. */
export async function showsDeniedFile(
  call: GitCall,
  folder: string,
  change: RepositoryChange,
  policy: Policy,
): Promise<boolean> {
  const history = await deniedInHistory(folder, policy);
  if (history === 'unknown' || history.paths.length === 0) return history === 'unknown';
  const { subcommand, rest } = call;
  const words = rest.map(plain);
  if (!call.isPlain || words.includes(undefined) || hasFlag(rest, '-L --full-diff --follow --stdin')) return true;

  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const [before, pathspecs] = [words.slice(0, end) as string[], words.slice(end + 1) as string[]];
  const leadsToDenied = (word: string, from = folder): boolean =>
    /^:|[*?[\\]/.test(word) || history.paths.some((path) => isWithin(hostPath.resolve(from, word), path));
  if (subcommand === 'blame') return wordsOf(rest).some(({ value = '' }) => leadsToDenied(value));
  if (!['diff', 'show', 'log', 'grep'].includes(subcommand)) return true;

  const git = await quietGit(folder, policy.workspace);
  const isDeniedObject = async (word: string): Promise<boolean> => {
    const [, path] = /^(?::\d)?[^:]*:(.*)$/s.exec(word) ?? [];
    if (path !== undefined)
      return leadsToDenied(path, path.startsWith('.') && path.includes('./') ? folder : history.top);
    const type = (await git(['cat-file', '-t', `${word}^{}`]))?.trim();
    return type === 'blob' || type === 'tree';
  };
  if ((await Promise.all(before.filter((word) => !word.startsWith('-')).map(isDeniedObject))).includes(true))
    return true;
  if (pathspecs.length > 0 && !pathspecs.some((word) => leadsToDenied(word))) return false;
  const listsDenied = async (args: string[]): Promise<boolean> => {
    const listing = await git(args);
    return (
      listing === undefined ||
      namesIn(listing).some((name) => history.paths.includes(hostPath.resolve(history.top, name.trim())))
    );
  };
  if (subcommand === 'grep') {
    // Its one word is the pattern, so it searches no older tree.
    const isOfIndex =
      change === 'none' &&
      before.filter((word) => !word.startsWith('-')).length === 1 &&
      !hasFlag(rest, '-e --untracked --no-index');
    return !isOfIndex || listsDenied(['ls-files', '-z', '--full-name', '--', ...pathspecs]);
  }
  if (change !== 'none') {
    // A new commit can hold only what differs from HEAD, and moves every other revision along.
    const isAboutHead = before.every((word) => word.startsWith('-') || word === 'HEAD');
    if (change === 'any' || !isAboutHead || (await hasUncommitted(history, git))) return true;
  }
  if (subcommand === 'show' && before.every((word) => /^[^-].*:/.test(word)) && before.length > 0) return false;

  return listsDenied([subcommand, ...before, ...NAMES_ONLY, ...words.slice(end).map(String)]);
}

async function hasUncommitted(
  { top, paths }: { top: string; paths: string[] },
  git: Awaited<ReturnType<typeof quietGit>>,
): Promise<boolean> {
  const pathspecs = paths.flatMap((path) => (isWithin(top, path) ? `:(literal)${path}` : []));
  return (await git(['status', '--porcelain', '--', ...pathspecs])) !== '';
}
