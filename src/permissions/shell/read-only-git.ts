import { own } from '../../core/json.ts';
import { hasFlag, wordsOf } from './flags.ts';
import type { Reading } from './read-only.ts';
import { type Arg, literal, plain } from './words.ts';

const NEVER =
  '--output --ext-diff --textconv --filters --show-signature --open-files-in-pager --help --alternate-refs --remerge-diff -O';

const always = (): boolean => true;
const spelt = (args: Arg[]): string => args.map((arg) => plain(arg) ?? '\0').join(' ');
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
  worktree: matching(/^list(?: --porcelain)?$/),
  reflog: matching(/^(?:show(?: |$)|-|$)/),
  config: matching(/^(?:--get )?(?:user|core|init|branch|remote|pull|push)\.[\w./-]+$/),
};

/** The subcommand, its arguments and the folder that `-C` names. */
export function splitGit(args: Arg[]): { subcommand: string; rest: Arg[]; folder: string; isPlain: boolean } {
  let [at, folder, isPlain] = [0, '.', true];
  for (; args[at]?.value?.startsWith('-'); at += 1) {
    const flag = args[at]?.value ?? '';
    const target = flag === '-C' && folder === '.' ? plain(args[at + 1]) : undefined;
    if (target) folder = target;
    else isPlain &&= flag === '--no-pager' || flag === '-P';
    if (['-C', '-c', '--git-dir', '--work-tree', '--namespace'].includes(flag)) at += 1;
  }
  return { subcommand: plain(args[at]) ?? '', rest: args.slice(at + 1), folder, isPlain };
}

export function gitReading(args: Arg[]): Reading | undefined {
  if (spelt(args) === '--version') return { depth: 'none', paths: [] };
  const { subcommand, rest, folder, isPlain } = splitGit(args);
  if (!isPlain || hasFlag(rest, NEVER) || !own(SUBCOMMANDS, subcommand)?.(rest)) return undefined;

  const isSummary = rest.some(({ value = '' }) =>
    /^--(?:stat|shortstat|numstat|name-only|name-status|no-patch|quiet)$/.test(value),
  );
  const asksForPatch = hasFlag(
    rest,
    '-p -u -U -L -c -v -W --patch --patch-with-stat --patch-with-raw --unified --cc --verbose --word-diff --color-words --binary',
  );
  const isPatchByDefault =
    ['diff', 'show'].includes(subcommand) && (!isSummary || rest.some(({ value }) => value?.includes(':')));
  const mayPatch = ['log', 'diff', 'show', 'diff-tree', 'stash', 'status', 'reflog'].includes(subcommand);
  const showsStored =
    ['grep', 'blame', 'cat-file'].includes(subcommand) || isPatchByDefault || (mayPatch && asksForPatch);
  const under = (path: string): string => (path.startsWith('/') ? path : `${folder}/${path}`);
  const paths = rest.flatMap((arg) =>
    arg.value ? [{ ...arg, value: under(arg.value.replace(/^--[\w-]+=|^[\w~^@{}]*:/, '')) }] : [],
  );
  const searchesFiles = hasFlag(rest, '--no-index --untracked');
  return {
    depth: searchesFiles ? 'tree' : showsStored ? 'content' : 'names',
    paths: [...paths, literal(folder)],
    git: { folder, showsStored },
  };
}
