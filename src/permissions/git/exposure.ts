// Whether git would print a denied file from the index or the history, where no sandbox can hide it.
import { hostPath, isWithin } from '../../core/paths.ts';
import { deniedInHistory } from '../denied-files.ts';
import { quietGit } from '../quiet-git.ts';
import { hasFlag, wordsOf } from '../shell/flags.ts';
import type { GitCall } from '../shell/read-only-git.ts';
import { plain } from '../shell/words.ts';
import type { Policy } from '../verdict.ts';
import { namesIn } from './obstacles.ts';

const NAMES_ONLY = ['--name-only', '--no-renames', '--no-relative', '-z', '--format='];

/** With `isSettled`, nothing else in the line changes what git finds, so git can be asked what it would show. */
export async function showsDeniedFile(
  call: GitCall,
  folder: string,
  isSettled: boolean,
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
  if (!isSettled || subcommand === 'grep') return true;
  if (subcommand === 'show' && before.every((word) => /^[^-].*:/.test(word)) && before.length > 0) return false;

  const shown = await git([subcommand, ...before, ...NAMES_ONLY, ...words.slice(end).map(String)]);
  return (
    shown === undefined ||
    namesIn(shown).some((name) => history.paths.includes(hostPath.resolve(history.top, name.trim())))
  );
}
