import { hostPath, own } from '../../util/index.ts';
import { hasFlag, wordsOf } from './flags.ts';
import type { ReadScope } from './reading.ts';
import { type Arg, literal, plain, spelt } from './words.ts';

const NEVER =
  '--output --ext-diff --textconv --filters --show-signature --open-files-in-pager --help --alternate-refs --remerge-diff -O';

const always = (): boolean => true;
const matching = (pattern: RegExp) => (args: Arg[]) => pattern.test(spelt(args));

/** `branch` and `tag` create whatever they are given, unless a flag says that it is a pattern or a commit. */
function onlyLists(plainFlags: RegExp): (args: Arg[]) => boolean {
  const listing = /^(?:-l|--list|--(?:no-)?(?:contains|merged)|--points-at)$/;
  return (args) => {
    const flags = args.flatMap(({ value = '' }) => (value.startsWith('-') ? value : []));
    const isKnown = (flag: string): boolean =>
      listing.test(flag) || plainFlags.test(flag) || /^--(?:sort|format|color)=|^--no-color$/.test(flag);
    return flags.every(isKnown) && (wordsOf(args).length === 0 || flags.some((flag) => listing.test(flag)));
  };
}

const SUBCOMMANDS: Record<string, (args: Arg[]) => boolean> = {
  ...Object.fromEntries(
    'status log diff show shortlog diff-tree ls-tree rev-parse rev-list cat-file merge-base name-rev for-each-ref show-ref count-objects check-ignore cherry version'
      .split(' ')
      .map((name) => [name, always]),
  ),
  blame: (args) => !hasFlag(args, '-S'),
  grep: (args) => !hasFlag(args, '-f'),
  'ls-files': (args) => !hasFlag(args, '-X'),
  describe: (args) => !hasFlag(args, '--dirty --broken'),
  branch: onlyLists(/^(?:-[arv]+|--all|--remotes|--verbose|--show-current)$/),
  tag: onlyLists(/^-n\d*$/),
  remote: matching(/^(?:|-v|get-url [\w.-]+)$/),
  stash: matching(/^(?:list|show)(?: |$)/),
  submodule: matching(/^(?:status(?: --cached| --recursive)*)?$/),
  worktree: matching(/^list(?: --porcelain)?$/),
  reflog: matching(/^(?!.*\b(?:expire|delete|drop|write)\b)(?:show(?: |$)|-|$)/s),
  config: matching(/^(?:--get )?(?:user|core|init|branch|remote|pull|push)\.[\w./-]+$/),
};

export interface GitCall {
  subcommand: string;
  rest: Arg[];
  /** What `-C` names. */
  folder: string;
  /** No flag before the subcommand changes what git does. */
  isPlain: boolean;
  /** It is sent to a repository that `folder` does not tell. */
  isElsewhere: boolean;
}

export function splitGit(args: Arg[]): GitCall {
  let [at, folder, isPlain, isElsewhere] = [0, '.', true, false];
  for (; args[at]?.value?.startsWith('-'); at += 1) {
    const flag = args[at]?.value ?? '';
    const target = flag === '-C' && folder === '.' ? plain(args[at + 1]) : undefined;
    if (target) folder = target;
    else {
      isPlain &&= flag === '--no-pager' || flag === '-P';
      isElsewhere ||= /^(?:-C|--git-dir|--work-tree)/.test(flag);
    }
    if (['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env'].includes(flag)) at += 1;
  }
  return { subcommand: plain(args[at]) ?? '', rest: args.slice(at + 1), folder, isPlain, isElsewhere };
}

export function isReadOnlyGit({ subcommand, rest, isPlain }: GitCall): boolean {
  return isPlain && !hasFlag(rest, NEVER) && own(SUBCOMMANDS, subcommand)?.(rest) === true;
}

/** What a call looks at, whether or not that is all it does. */
export function gitReadScope({ subcommand, rest, folder }: GitCall): ReadScope {
  const isSummary = rest.some(({ value = '' }) =>
    /^--(?:stat|shortstat|numstat|name-only|name-status|no-patch|quiet)$/.test(value),
  );
  const asksForPatch = hasFlag(
    rest,
    '-p -u -U -L -G -S -c -v -W --patch --patch-with-stat --patch-with-raw --unified --cc --verbose --word-diff --color-words --binary --check --dd --diff-merges',
  );
  // Given a file's name or its hash, `show` prints it whatever the flags.
  const mayNameFile = rest.some(({ value = '' }) => /^(?!-).*:|^[\da-f]{4,}$/.test(value));
  const isPatchByDefault = ['diff', 'show'].includes(subcommand) && (!isSummary || mayNameFile);
  // To `stash`, -u means untracked files.
  const isStashing =
    subcommand === 'stash' && !/^(?:show|list)$/.test(plain(rest[0]) ?? '') && !hasFlag(rest, '-p --patch');
  const mayPatch =
    ['log', 'diff', 'show', 'diff-tree', 'stash', 'status', 'reflog'].includes(subcommand) && !isStashing;
  const showsStored =
    ['grep', 'blame', 'cat-file'].includes(subcommand) || isPatchByDefault || (mayPatch && asksForPatch);
  const under = (path: string): string => (hostPath.isAbsolute(path) ? path : `${folder}/${path}`);
  const paths = rest.flatMap((arg) => (arg.value ? { ...arg, value: under(arg.value.replace(/^--[\w-]+=/, '')) } : []));
  const stored = (['show', 'diff', 'cat-file'].includes(subcommand) ? wordsOf(rest) : []).flatMap((arg) => {
    const [, path] = /^[^:]*:([^/].*)$/s.exec(arg.value ?? '') ?? [];
    return path ? { ...arg, value: under(path) } : [];
  });
  const searchesHere = subcommand === 'grep' && hasFlag(rest, '--no-index --untracked');
  // Git compares any two folders without being told to, when one of them is not in a repository.
  const mayCompareFolders = subcommand === 'diff' && (wordsOf(rest).length > 1 || hasFlag(rest, '--no-index'));
  return {
    depth: searchesHere || (mayCompareFolders && showsStored) ? 'tree' : showsStored ? 'content' : 'names',
    paths: searchesHere ? [...paths, literal(folder)] : paths,
    git: { folder, showsStored, stored },
  };
}
