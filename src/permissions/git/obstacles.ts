// What would stop git halfway in the sandbox, or have it record something false. It is found before git starts.
import { hostPath, isWithin } from '../../util/index.ts';
import { hasFlag, surelyHasFlag, wordsOf } from '../shell/flags.ts';
import { destructionOf } from '../shell/hazards.ts';
import type { GitCall } from '../shell/read-only-git.ts';
import { type Arg, plain } from '../shell/words.ts';
import type { Repository } from './repository.ts';

const MAX_REVISIONS = 8;
/** For each subcommand, the arguments with which `git diff` lists the files that it would rewrite for a revision. */
const COMPARISONS: Record<string, (revision: string) => string[]> = {
  ...Object.fromEntries(
    'checkout switch reset restore rebase bisect'
      .split(' ')
      .map((name) => [name, (revision: string) => ['HEAD', revision]]),
  ),
  ...Object.fromEntries(
    'cherry-pick revert stash'.split(' ').map((name) => [name, (revision: string) => [`${revision}^`, revision]]),
  ),
  merge: (revision) => [`HEAD...${revision}`],
};

export const namesIn = (listing: string | undefined): string[] => listing?.split('\0').filter(Boolean) ?? [];

/** The pathspecs for those of `paths` that lie in the work tree. */
export const pathspecsFor = (paths: readonly string[], { top, common }: Repository): string[] =>
  paths.flatMap((path) => (path !== top && isWithin(top, path) && !isWithin(common, path) ? `:(literal)${path}` : []));

/** The words that may be revisions. */
function revisionsOf({ subcommand, rest }: GitCall): string[] {
  const end = rest.findIndex(({ value }) => value === '--');
  const words = rest.slice(0, end === -1 ? undefined : end).flatMap((arg, at) => {
    const word = plain(arg)?.replace(/^--(?:source|onto)=/, '') ?? '';
    if (/^-[a-z]*m$|^--message$/.test(plain(rest[at - 1]) ?? '') && subcommand !== 'branch') return [];
    return word === '-' ? '@{-1}' : /^[^-\s]\S*$/.test(word) ? word : [];
  });
  if (subcommand !== 'stash') return words.slice(0, MAX_REVISIONS);
  const [action, entry = '0'] = words;
  return action === 'pop' || action === 'apply' ? [entry.replace(/^\d+$/, 'stash@{$&}')] : [];
}

/** The full name of a branch, or of the remote's that git would make it from. Any other revision is given as it is. */
async function resolve(word: string, { git, config }: Repository): Promise<string | undefined> {
  if (word.includes('..')) return word;
  const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.fetch$/.exec(key)?.[1] ?? []);
  for (const name of [word, ...remotes.map((remote) => `refs/remotes/${remote}/${word}`)]) {
    const full = await git(['rev-parse', '--verify', '--quiet', '--symbolic-full-name', name]);
    if (full !== undefined) return full.startsWith('refs/') && !name.includes('@{') ? full.trim() : name;
  }
  return undefined;
}

/** Whether the call records a branch's upstream in the config. */
export async function changesConfig(call: GitCall, repository: Repository): Promise<boolean> {
  const { subcommand, rest } = call;
  if (!['branch', 'checkout', 'switch'].includes(subcommand) || surelyHasFlag(rest, '--no-track --detach'))
    return false;
  if (subcommand === 'branch' || hasFlag(rest, '-t --track')) return true;
  const names = await Promise.all(revisionsOf(call).map((word) => resolve(word, repository)));
  const last = names.at(-1);
  const isNewBranch = hasFlag(rest, '-b -B -c -C --create')
    ? names.length > 1
    : !last?.endsWith(`/remotes/${revisionsOf(call).at(-1)}`);
  return last?.startsWith('refs/remotes/') === true && isNewBranch;
}

/** The files under any list of `pathspecs` that it would rewrite. */
export async function rewrittenBy(
  args: Arg[],
  call: GitCall,
  pathspecs: string[][],
  repository: Repository,
): Promise<string[]> {
  const { subcommand, rest } = call;
  const compare = COMPARISONS[subcommand];
  const keepsFiles =
    subcommand === 'reset' ? !hasFlag(rest, '--hard --merge --keep') : subcommand === 'restore' && !destructionOf(args);
  if (!compare || keepsFiles) return [];
  const revisions = await Promise.all(revisionsOf(call).map((word) => resolve(word, repository)));
  const diff = ['diff', '--name-only', '--no-renames', '--ignore-submodules', '-z'];
  const queries = revisions.flatMap((name) =>
    name ? [[...diff, ...(name.includes('..') ? [name] : compare(name))]] : [],
  );
  // A revision that only the shell will know may be any.
  const end = rest.findIndex(({ value }) => value === '--');
  if (operandsOf(rest.slice(0, end === -1 ? undefined : end)).some(({ value }) => value === undefined))
    queries.push(['log', '--all', '--max-count=1', '--name-only', '--format=', '-z']);
  const destruction = destructionOf(args);
  const discardsAll = destruction && (!destruction.paths || destruction.paths.some(({ value }) => value === '.'));
  if (isStashing(call) || discardsAll || surelyHasFlag(rest, '--autostash')) queries.push([...diff, 'HEAD']);
  if (isStashing(call) && hasFlag(rest, '-u -a --include-untracked --all'))
    queries.push(['ls-files', '--others', '-z', ...(hasFlag(rest, '-a --all') ? [] : ['--exclude-standard'])]);
  const listings = queries.flatMap((query) =>
    pathspecs.flatMap((list) => (list.length > 0 ? repository.git([...query, '--', ...list]) : [])),
  );
  return [...new Set((await Promise.all(listings)).flatMap(namesIn))];
}

const isStashing = ({ subcommand, rest }: GitCall): boolean =>
  subcommand === 'stash' &&
  !/^(?:pop|apply|drop|clear|branch)$/.test(plain(rest[0]) ?? '') &&
  !rest.some(({ value }) => value === '--');

/** The flags that the next word belongs to, as far as that is no path and no revision. */
const WITH_TEXT =
  /^-[a-zA-Z]*[mF]$|^--(?:message|file|author|date|trailer|cleanup|template|fixup|squash|re(?:use|edit)-message|orphan|create)$|^-[a-z]*[bBcC]$/;

const operandsOf = (rest: readonly Arg[]): Arg[] =>
  wordsOf(rest).filter((arg) => !WITH_TEXT.test(plain(rest[rest.indexOf(arg) - 1]) ?? '') && !arg.text.startsWith('-'));

/** Those of `paths` that it would add to the index, run from `folder`. */
export function takenInBy(call: GitCall, folder: string, paths: readonly string[]): string[] {
  const { subcommand, rest } = call;
  const covers = (arg: Arg, path: string): boolean => {
    const word = plain(arg);
    return word === undefined || /^:|[*?]/.test(word) || isWithin(hostPath.resolve(folder, word), path);
  };
  const flags = rest.filter(({ value }) => value !== undefined && !/\s/.test(value));
  const named =
    subcommand === 'stash'
      ? rest.slice(rest.findIndex(({ value }) => value === '--') + 1 || rest.length)
      : operandsOf(rest);
  const takesAll =
    subcommand === 'stash'
      ? isStashing(call)
      : hasFlag(flags, '--pathspec-from-file') ||
        (subcommand === 'add' ? named.length === 0 : hasFlag(flags, '-a --all'));
  return paths.filter((path) => takesAll || named.some((arg) => covers(arg, path)));
}
