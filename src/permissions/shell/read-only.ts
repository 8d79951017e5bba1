// The programs that are known to change nothing, and the flags and operands with which they would.

import { own } from '../../util/index.ts';
import type { Step } from './analyse.ts';
import { hasFlag, operandsOf } from './flags.ts';
import { gitReadScope, isReadOnlyGit, splitGit } from './read-only-git.ts';
import { isPlainAwk, isPlainJq, isPlainSed } from './read-only-scripts.ts';
import type { Depth, ReadScope } from './reading.ts';
import { type Arg, asWritten, literal, plain, spelt } from './words.ts';
import { isSystemProgram, programOf } from './wrappers.ts';

interface Program {
  depth: Depth;
  /** Flags that write, run something, or read files that are not named. */
  never?: string;
  /** Flags that make it read whole folders. */
  recursive?: string;
  allows?(args: Arg[]): boolean;
  /** With no operand it looks at the current folder. */
  looksHere?: boolean;
  followsLinks?: boolean;
  /** Its arguments need not be known, unless `allows` says so. */
  takesAnything?: boolean;
}

const each = (names: string, program: Program): Record<string, Program> =>
  Object.fromEntries(names.split(' ').map((name) => [name, program]));
/** A second operand is where these write. */
const hasOneOperand = (args: Arg[]): boolean =>
  operandsOf(args).length <= 1 && args.every((arg) => plain(arg) !== undefined);
const isOnlyVersion = (args: Arg[]): boolean => /^(?:--version|-V)$/.test(spelt(args));

const PROGRAMS: Record<string, Program> = {
  ...each(
    'echo true false : pwd basename dirname whoami id uname nproc uptime sleep seq tr expr which type exit free',
    { depth: 'none', takesAnything: true },
  ),
  printf: {
    depth: 'none',
    takesAnything: true,
    allows: ([format]) => /^(?!-)(?!.*%[^a-zA-Z%]*[lhLjzt]*n)/s.test(plain(format) ?? '-'),
  },
  command: { depth: 'none', allows: ([flag]) => /^-[vV]$/.test(plain(flag) ?? '') },
  date: {
    depth: 'none',
    allows: (args) => args.every((arg) => /^(?:\+.*|-u|-R|-I\w*|--utc|--iso-8601(?:=\w+)?)$/s.test(plain(arg) ?? '')),
  },
  ...each('hostname arch', { depth: 'none', allows: (args) => args.length === 0 }),
  set: { depth: 'none', allows: (args) => /^(?:-[eu]*o pipefail|-[eu]+(?: -o pipefail)?)$/.test(spelt(args)) },
  read: { depth: 'none', allows: (args) => args.every((arg) => /^(?:-r|[a-z]\w*)$/.test(plain(arg) ?? '')) },
  ...each('python python3 gcc g++ clang make cmake ruby perl php bash', { depth: 'none', allows: isOnlyVersion }),
  ...each('node npm', { depth: 'none', allows: (args) => /^(?:--version|-v)$/.test(spelt(args)) }),

  ...each('test [', { depth: 'names', allows: (args) => !args.some(({ value }) => value === '-v' || value === '-R') }),
  ...each('stat realpath readlink df', { depth: 'names' }),
  cd: { depth: 'names', allows: (args) => args.length === 1 },
  ls: { depth: 'names', looksHere: true, never: '-L --dereference' },
  du: { depth: 'names', looksHere: true, never: '-L -X --dereference --files0-from --exclude-from' },
  tree: {
    depth: 'names',
    looksHere: true,
    never: '-o -R -l -H --fromfile --fromtabfile --gitfile --infofile --hintro --houtro',
  },
  find: {
    depth: 'names',
    looksHere: true,
    allows: (args) => !args.some(({ value = '' }) => /^-(?:exec|ok|delete|fprint|fls|follow|files0|L$)/.test(value)),
  },
  wc: {
    depth: 'names',
    never: '--files0-from',
    takesAnything: true,
    // That flag would print a file in its complaints, so a word that is not known must be a file's name.
    allows: (args) => args.every(({ value, isListed }) => value !== undefined || isListed),
  },
  file: {
    depth: 'names',
    never: '-C -f -m -M -z -Z -p --compile --files-from --magic-file --uncompress --preserve-date',
  },

  ...each('cat head tail nl tac rev cut paste comm cmp join fold expand column od', { depth: 'content' }),
  strings: { depth: 'content', allows: (args) => !args.some(({ value = '' }) => /^[@\0]/.test(value)) },
  ...each('md5sum sha1sum sha256sum sha512sum shasum cksum', { depth: 'content', never: '-c --check' }),
  hexdump: { depth: 'content', never: '-f --format-file' },
  base64: { depth: 'content', never: '-o -i --output --input' },
  sort: { depth: 'content', never: '-o -T --output --temporary-directory --compress-program --files0-from' },
  ...each('uniq xxd', { depth: 'content', allows: hasOneOperand }),
  diff: { depth: 'tree', followsLinks: true, never: '-l -X --paginate --exclude-from' },
  ...each('grep egrep fgrep', {
    depth: 'content',
    never: '-R -f -S --dereference-recursive --file --exclude-from',
    recursive: '-r -R -d --recursive --dereference-recursive --directories',
  }),
  rg: {
    depth: 'tree',
    never: '-L -z -f --follow --search-zip --pre --pre-glob --hostname-bin --file --ignore-file',
  },
  sed: { depth: 'content', allows: isPlainSed },
  awk: { depth: 'content', allows: isPlainAwk },
  jq: { depth: 'content', allows: isPlainJq },
};

const COPIERS = ['cp', 'mv', 'less', 'more', 'bat', 'dd'];
/** Flags of grep and rg that leave the next word alone. */
const WHOLE_FLAG = /^(?:-[nilwvcFoHSsx]+|-[ABC]\d+|--[\w-]+=.*|--hidden|--)$/s;
const WHOLE_GREP_FLAG = /^-[rREIhnilwvcFoHsx]+$/;

/** Whether a step is known to change nothing, and to read nothing but what `readScopeOf` gives. */
export function onlyReads({ args, settings }: Step): boolean {
  const name = programOf(args) ?? '';
  const rest = args.slice(1);
  const program = own(PROGRAMS, name);
  if (settings.length > 0 || !isSystemProgram(args)) return false;
  // What is not known could be any flag.
  const couldBeFlag = ({ value, isLoose }: Arg): boolean =>
    value === undefined || (isLoose === true && value.startsWith('-'));
  if (!program?.takesAnything && rest.some(couldBeFlag)) return false;
  if (name === 'git') return spelt(rest) === '--version' || isReadOnlyGit(splitGit(rest));
  return program !== undefined && !hasFlag(rest, program.never) && program.allows?.(rest) !== false;
}

/** What a well-known program looks at, whether or not that is all it does. */
export function readScopeOf(args: Arg[]): ReadScope {
  const name = programOf(args) ?? '';
  const rest = args.slice(1);
  if (name === 'git') return gitReadScope(splitGit(rest));
  const program = own(PROGRAMS, name) ?? { depth: COPIERS.includes(name) ? 'content' : 'none' };
  const depth = hasFlag(rest, program.recursive) ? 'tree' : program.depth;
  const isSearch = depth === 'tree' && name !== 'diff';
  const looksHere = isSearch ? !namesWhereToSearch(name, rest) : program.looksHere;
  const paths = depth === 'none' ? [] : [...pathsIn(rest), ...(looksHere ? [literal('.')] : [])];
  return { depth, paths, followsLinks: program.followsLinks };
}

/** Whether a path is sure to follow the pattern. A word after a flag that is not known may be that flag's value. */
function namesWhereToSearch(name: string, args: Arg[]): boolean {
  const words = asWritten(args).map(({ value = '-' }) => value);
  const isWhole = (flag: string): boolean => WHOLE_FLAG.test(flag) || (name !== 'rg' && WHOLE_GREP_FLAG.test(flag));
  const isOperand = (word: string, at: number): boolean => {
    const before = words[at - 1] ?? '';
    return !word.startsWith('-') && (!before.startsWith('-') || isWhole(before));
  };
  return words.filter(isOperand).length > 1;
}

/** Operands, and the values of flags that are written with `=`. */
function pathsIn(args: readonly Arg[]): Arg[] {
  return args.flatMap((arg) => {
    if (arg.value === undefined) return [];
    const [, joined] = /^-?-?[\w-]+=(.+)$/s.exec(arg.value) ?? [];
    return joined ? [arg, { ...arg, value: joined }] : arg;
  });
}
