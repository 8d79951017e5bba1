// Classifies git commands that do more than read, from their words alone.
import type { Step } from '../shell/analyse.ts';
import { hasFlag, surelyHasFlag, wordsOf } from '../shell/flags.ts';
import { type GitCall, splitGit } from '../shell/read-only-git.ts';
import { type Arg, plain, spelt } from '../shell/words.ts';
import { isSystemProgram, programOf } from '../shell/wrappers.ts';

/** These change only what undo can put back: files, the index, branches, tags and the stash. */
const LOCAL =
  /^(?:add|am|apply|bisect|branch|checkout|cherry-pick|clean|commit|merge|mv|rebase|reset|restore|revert|rm|stash|switch|tag|update-index)$/;
const WITH_REMOTE = /^(?:push|pull|fetch|clone)$/;
/** These change the config, other work trees, or history beyond undo. */
const STRUCTURAL = /^(?:config|gc|init|notes|remote|submodule|update-ref|worktree)$/;
const ONLY_LOOKS =
  /^(?:config (?:--\w+ )*(?:-l|--list|--get[\w-]*|get|list|[\w.-]+$)|remote show|notes (?:list|show)|worktree list)/;
const COMMITS = /^(?:am|cherry-pick|commit|merge|rebase|revert)$/;

const NO_EDITOR = /^(?:true|:|cat)$/;
/** Such as `sed -i '2,3s/^pick/squash/'`. It can't add a line that runs something. */
const TODO_EDIT =
  /^sed -i(?:\.\w+)?(?: -e)? ["']?(?:[\d,\\$!]*(?:d|s\/\^?pick ?\/(?:squash|fixup|reword|edit|drop|[sfred]) ?\/g?);? ?)+["']?$/;
const HARMLESS_VARIABLE = /^(?:GIT_(?:AUTHOR|COMMITTER)_\w+|HUSKY|SKIP)$/;
const HARMLESS_KEY =
  /^(?:user\.(?:name|email)|(?:commit|tag)\.gpgsign|(?:advice|color)\.\w+|rebase\.auto\w+|merge\.conflictstyle|core\.(?:quotepath|autocrlf))$/i;

export const gitCallOf = ({ args }: Pick<Step, 'args'>): GitCall | undefined =>
  programOf(args) === 'git' ? splitGit(args.slice(1)) : undefined;

export function gitNeedOf({
  subcommand,
  rest,
}: GitCall): 'repository' | 'remote' | 'structure' | 'network' | undefined {
  if (LOCAL.test(subcommand)) return 'repository';
  if (subcommand === 'clone' && /^https?:/.test(plain(wordsOf(rest).find(({ value }) => value?.includes(':'))) ?? ''))
    return 'network';
  if (WITH_REMOTE.test(subcommand)) return 'remote';
  return STRUCTURAL.test(subcommand) && !ONLY_LOOKS.test(`${subcommand} ${spelt(rest)}`) ? 'structure' : undefined;
}

/** Whether the call has no use for Git LFS's store, or may write it with the rest of .git. */
export const keepsLfsStore = (call: GitCall): boolean =>
  gitNeedOf(call) === 'repository' ||
  call.subcommand === 'push' ||
  (call.subcommand === 'lfs' && /^(?:status|ls-files|track|untrack|version)$/.test(plain(call.rest[0]) ?? ''));

/** Whether the line makes git run a program of its choosing, besides the repository's hooks and filters. */
export function runsAnotherProgram({ args, settings }: Step, { subcommand, rest, isElsewhere }: GitCall): boolean {
  const isHarmless = (setting: string, known: RegExp): boolean => {
    const [name = '', written = ''] = setting.split(/=(.*)/s);
    const value = written.replace(/^(["'])(.*)\1$/s, '$2');
    const isEditor = /^(?:(?:GIT_(?:SEQUENCE_)?)?EDITOR|(?:core|sequence)\.editor|GIT_PAGER)$/.test(name);
    return isEditor ? NO_EDITOR.test(value) || (/sequence/i.test(name) && TODO_EDIT.test(value)) : known.test(name);
  };
  const isHarmlessOption = (arg: Arg, at: number): boolean => {
    const before = plain(args[at]);
    if (before === '-c') return isHarmless(plain(arg) ?? '', HARMLESS_KEY);
    return before === '-C' || /^(?:-c|-C|-P|--no-pager)$/.test(plain(arg) ?? '');
  };
  const isByFlag =
    subcommand === 'rebase'
      ? hasFlag(rest, '-x --exec -s --strategy') || rest.some(({ value }) => value === undefined)
      : subcommand === 'bisect'
        ? !/^(?:start|good|bad|new|old|skip|reset|log)$/.test(plain(rest[0]) ?? '')
        : hasFlag(rest, '--output --ext-diff --unsafe-paths --receive-pack --upload-pack --exec') ||
          (subcommand === 'merge' &&
            /(?:^| )(?:-s ?|--strategy[= ])(?!ours|ort|recursive|resolve|octopus|subtree|[ ])/.test(spelt(rest)));
  return (
    isElsewhere ||
    isByFlag ||
    !isSystemProgram(args) ||
    !settings.every((setting) => isHarmless(setting, HARMLESS_VARIABLE)) ||
    !args.slice(1, -rest.length - 1).every(isHarmlessOption)
  );
}

/** What makes it sign, if anything: its own flags, or the repository's `config`. */
export function signingOf(
  { args }: Step,
  { subcommand, rest }: GitCall,
  config: ReadonlyMap<string, string>,
): 'flag' | 'config' | undefined {
  const isTag = subcommand === 'tag';
  if (!isTag && !COMMITS.test(subcommand)) return undefined;
  const flags = rest.filter(({ value = '' }) => /^-(?:-[\w-]+(?:=.*)?|[a-zA-Z]+)$|^-S/.test(value));
  if (isTag ? hasFlag(flags, '-s -u --sign --local-user') : hasFlag(flags, '-S --gpg-sign')) return 'flag';
  const key = isTag ? 'tag.gpgsign' : 'commit.gpgsign';
  const isSwitchedOff =
    surelyHasFlag(rest, '--no-gpg-sign --no-sign --abort -d --delete') ||
    spelt(args).toLowerCase().includes(` -c ${key}=false `);
  return /^(?:true|yes|on|1|)$/i.test(config.get(key) ?? 'no') && !isSwitchedOff ? 'config' : undefined;
}
