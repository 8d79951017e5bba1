// What is known of programs that do change things.
import { own } from '../../util/index.ts';
import { hasFlag, surelyHasFlag, wordsOf } from './flags.ts';
import { type GitCall, splitGit } from './read-only-git.ts';
import { type Arg, literal, plain } from './words.ts';
import { isSystemProgram, programOf } from './wrappers.ts';

/** What a command could destroy. */
export interface Destruction {
  /** Changes to tracked files, files that git does not track, or something of which git can't give a list. */
  to: ('changes' | 'untracked' | 'unlisted')[];
  /** Where, if not everywhere. */
  paths?: Arg[];
  folder?: string;
}

const JS_INSTALL = /^(?:install|i|ci|add|update|upgrade|up)$/;
const INSTALLS: Record<string, RegExp> = {
  npm: JS_INSTALL,
  pnpm: JS_INSTALL,
  bun: JS_INSTALL,
  yarn: /^(?:|install|add|upgrade|up)$/,
  pip: /^(?:install|download)$/,
  pip3: /^(?:install|download)$/,
  uv: /^(?:add|sync|lock|pip)$/,
  poetry: /^(?:add|install|update|lock)$/,
  cargo: /^(?:add|install|fetch|update)$/,
  go: /^(?:get|install|mod)$/,
  gem: /^install$/,
  bundle: /^(?:|install|add|update)$/,
  composer: /^(?:install|require|update)$/,
  apt: /^(?:install|update)$/,
  'apt-get': /^(?:install|update)$/,
  brew: /^(?:install|upgrade)$/,
};
const GLOBAL_INSTALL = /^(?:apt|apt-get|brew) |^(?:cargo|go|gem) install$/;

export function destructionOf(args: Arg[]): Destruction | undefined {
  const program = programOf(args);
  if (program === 'rm')
    return hasFlag(args, '-r -R --recursive')
      ? { to: ['changes', 'untracked'], paths: wordsOf(args.slice(1)) }
      : undefined;
  if (program !== 'git') return undefined;

  const git = splitGit(args.slice(1));
  const destruction = gitDestruction(git);
  return destruction && git.isElsewhere ? { to: ['unlisted'] } : destruction;
}

function gitDestruction({ subcommand, rest, folder }: GitCall): Destruction | undefined {
  const has = (flags: string): boolean => hasFlag(rest, flags) || rest.some(({ value }) => value === undefined);
  const changes: Destruction = { to: ['changes'], folder };
  const toNamed = hasFlag(rest, '--pathspec-from-file') ? changes : { ...changes, paths: wordsOf(rest) };
  switch (subcommand) {
    case 'reset':
      return has('--hard --merge') ? changes : undefined;
    case 'switch':
      return has('-f --force --discard-changes') ? changes : undefined;
    case 'rm':
      return has('-f --force') && !surelyHasFlag(rest, '--cached') ? toNamed : undefined;
    case 'checkout':
      if (has('-f --force')) return changes;
      // A word that is a branch matches no path, and then nothing is at stake.
      return surelyHasFlag(rest, '-b -B') ? undefined : toNamed;
    case 'restore':
      return surelyHasFlag(rest, '-S --staged') && !has('-W --worktree') ? undefined : toNamed;
    case 'clean':
      if (surelyHasFlag(rest, '-n --dry-run', 'dfqxX')) return undefined;
      return { to: has('-x -X') ? ['unlisted'] : ['untracked'], folder };
    case 'stash':
      return /^(?:drop|clear)$/.test(plain(rest[0]) ?? '') ? { to: ['unlisted'] } : undefined;
    case 'worktree':
      return plain(rest[0]) === 'remove' && has('-f --force') ? { to: ['unlisted'] } : undefined;
    default:
      return undefined;
  }
}

/** Whether a step installs packages, and where. */
export function installOf(args: Arg[]): 'project' | 'machine' | undefined {
  const program = programOf(args) ?? '';
  const words = wordsOf(args.slice(1));
  if (/^python[\d.]*$/.test(program) && plain(args[1]) === '-m') return installOf(args.slice(2));
  const isInstall = own(INSTALLS, program)?.test(plain(words[0]) ?? '') && !hasFlag(args, '--version --help --offline');
  if (!isInstall) return undefined;
  const isGlobal = GLOBAL_INSTALL.test(`${program} ${plain(words[0])}`) && !hasFlag(args, '--root --install-dir');
  return isGlobal || surelyHasFlag(args, '-g --global --user --system') ? 'machine' : 'project';
}

/** The operands that a well-known program changes, so that rules about paths hold for it too. */
export function targetsOf(args: Arg[]): Arg[] {
  const words = wordsOf(args.slice(1));
  const program = programOf(args) ?? '';
  if (['rm', 'rmdir', 'touch', 'mkdir', 'tee', 'truncate', 'chmod', 'chown', 'unlink', 'shred'].includes(program))
    return words;
  if (program === 'sed' || program === 'perl') return hasFlag(args, '-i --in-place') ? words : [];
  if (program === 'dd')
    return words.flatMap((arg) => (arg.value?.startsWith('of=') ? { ...arg, value: arg.value.slice(3) } : []));
  if (program === 'git') return plain(args[1]) === 'mv' ? targetsOf(args.slice(1)) : [];
  if (program === 'mv') return [...words, ...landingsOf(args)];
  if (!['cp', 'ln', 'install', 'rsync'].includes(program) || !words.at(-1)?.value) return [];
  return hasFlag(args, '-t --target-directory') ? words : [...words.slice(-1), ...landingsOf(args)];
}

/** The last operand may be a folder, in which case each of the others lands in it under its own name. */
function landingsOf(args: Arg[]): Arg[] {
  const words = wordsOf(args.slice(1));
  const folder = words.at(-1)?.value;
  if (!folder || hasFlag(args, '-t --target-directory')) return [];
  const nameOf = (path: string): string | undefined => path.replace(/\/+$/, '').split('/').at(-1);
  return words.slice(0, -1).map((arg) => ({ ...arg, value: arg.value && `${folder}/${nameOf(arg.value)}` }));
}

const SIMPLE_FLAGS: Record<string, RegExp> = {
  ...Object.fromEntries('rm rmdir unlink mkdir touch truncate tee chmod'.split(' ').map((name) => [name, /^/])),
  // Others make backups, or put things elsewhere.
  ...Object.fromEntries('cp mv ln'.split(' ').map((name) => [name, /^(?:--|-[afinprsvPRT]+)$/])),
};
/** These change only such files as the index tells of. */
const GIT_BY_INDEX =
  /^(?:add|commit|branch|tag|push|fetch|config|remote|checkout|switch|reset|merge|rebase|pull|cherry-pick|revert|rm)$/;

/** Whether it changes no file of the project but its targets, what is under them, and what git checks out. */
export function changesOnlyTargets(args: Arg[]): boolean {
  const program = programOf(args) ?? '';
  if (!isSystemProgram(args)) return false;
  if (program === 'git') return GIT_BY_INDEX.test(splitGit(args.slice(1)).subcommand);
  const flags = own(SIMPLE_FLAGS, program);
  return (
    !!flags && args.slice(1).every(({ value }) => value !== undefined && (!value.startsWith('-') || flags.test(value)))
  );
}

/** What a well-known program removes or empties. With `isSelective`, it picks from what is in those folders. */
export function removalOf(args: Arg[]): { paths: Arg[]; isSelective: boolean } | undefined {
  const program = programOf(args) ?? '';
  const words = wordsOf(args.slice(1));
  if (['rm', 'unlink', 'shred', 'truncate', 'dd'].includes(program))
    return { paths: targetsOf(args), isSelective: false };
  if (program === 'rsync' && args.some(({ value }) => value?.startsWith('--del')))
    return { paths: words.slice(-1), isSelective: true };
  if (program !== 'find' || !args.some(({ value = '' }) => /^(?:-delete|(?:.*\/)?(?:rm|unlink|shred))$/.test(value)))
    return undefined;
  const end = args.findIndex(({ value = '' }, at) => at > 0 && /^[-(!]/.test(value));
  const picks = args.some(({ value = '' }) =>
    /^-(?:i?(?:name|path|regex)|[acm](?:time|min)|newer|size|empty)/.test(value),
  );
  return { paths: end > 1 ? args.slice(1, end) : [literal('.')], isSelective: picks };
}
