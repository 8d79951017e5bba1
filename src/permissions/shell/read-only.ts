// The programs that are known to change nothing, and the flags and operands with which they would.
import { own } from '../../core/json.ts';
import type { Step } from './analyse.ts';
import { hasFlag, operandsOf } from './flags.ts';
import { gitReading } from './read-only-git.ts';
import { isPlainAwk, isPlainJq, isPlainSed } from './read-only-scripts.ts';
import { type Arg, literal, plain } from './words.ts';
import { isSystemProgram, programOf } from './wrappers.ts';

/** How much a program shows of the paths that it is given. */
export type Depth = 'none' | 'names' | 'content' | 'tree';

export interface Reading {
  depth: Depth;
  /** Every argument that could be a path. Those that turn out to name nothing are harmless. */
  paths: Arg[];
  /** For git: the folder that it is told to work in, and whether it shows files as they are stored there. */
  git?: { folder: string; showsStored: boolean };
}

interface Program {
  depth: Depth;
  /** Flags that write, run something, or read files that are not named. */
  never?: string;
  /** Flags that make it read whole folders. */
  recursive?: string;
  allows?(args: Arg[]): boolean;
  /** With no operand it looks at the current folder. */
  looksHere?: boolean;
  /** No argument can make it do more than count, so they need not be known. */
  takesAnything?: boolean;
}

const each = (names: string, program: Program): Record<string, Program> =>
  Object.fromEntries(names.split(' ').map((name) => [name, program]));
const spelt = (args: Arg[]): string => args.map((arg) => plain(arg) ?? '\0').join(' ');
/** A second operand is where these write. */
const hasOneOperand = (args: Arg[]): boolean =>
  operandsOf(args).length <= 1 && args.every((arg) => plain(arg) !== undefined);
const isOnlyVersion = (args: Arg[]): boolean => /^(?:--version|-V)$/.test(spelt(args));

const PROGRAMS: Record<string, Program> = {
  ...each(
    'echo true false : pwd basename dirname whoami id uname nproc uptime sleep seq tr expr which type exit arch free',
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
  hostname: { depth: 'none', allows: (args) => args.length === 0 },
  set: { depth: 'none', allows: (args) => /^(?:-[eu]*o pipefail|-[eu]+(?: -o pipefail)?)$/.test(spelt(args)) },
  read: { depth: 'none', allows: (args) => /^(?:-r ?)?(?:[a-z]\w* ?)*$/.test(spelt(args)) },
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
  wc: { depth: 'names', never: '--files0-from', takesAnything: true },
  file: {
    depth: 'names',
    never: '-C -f -m -M -z -Z -p --compile --files-from --magic-file --uncompress --preserve-date',
  },

  ...each('cat head tail nl tac rev cut paste comm cmp join fold expand column od strings', { depth: 'content' }),
  ...each('md5sum sha1sum sha256sum sha512sum shasum cksum', { depth: 'content', never: '-c --check' }),
  hexdump: { depth: 'content', never: '-f --format-file' },
  base64: { depth: 'content', never: '-o -i --output --input' },
  sort: { depth: 'content', never: '-o -T --output --temporary-directory --compress-program --files0-from' },
  ...each('uniq xxd', { depth: 'content', allows: hasOneOperand }),
  diff: { depth: 'tree', never: '-l -X --paginate --exclude-from' },
  ...each('grep egrep fgrep', {
    depth: 'content',
    never: '-R -f -S --dereference-recursive --file --exclude-from',
    recursive: '-r -d --recursive --directories',
  }),
  rg: {
    depth: 'tree',
    looksHere: true,
    never: '-L -z -f --follow --search-zip --pre --pre-glob --hostname-bin --file --ignore-file',
  },
  sed: { depth: 'content', allows: isPlainSed },
  awk: { depth: 'content', allows: isPlainAwk },
  jq: { depth: 'content', allows: isPlainJq },
};

/** Whether showing files is this program's trade, whatever its flags. */
export function showsContent(args: readonly Arg[]): boolean {
  const program = programOf(args) ?? '';
  return (
    ['content', 'tree'].includes(own(PROGRAMS, program)?.depth ?? '') ||
    ['cp', 'mv', 'less', 'more', 'bat', 'dd'].includes(program)
  );
}

/** What a step reads, or `undefined` when it is not known to only read. */
export function readingOf({ args, settings }: Step): Reading | undefined {
  const name = programOf(args) ?? '';
  const rest = args.slice(1);
  const program = own(PROGRAMS, name);
  if (settings.length > 0 || !isSystemProgram(args) || (!program && name !== 'git')) return undefined;
  // What is not known could be any flag.
  const couldBeFlag = ({ value, isLoose }: Arg): boolean =>
    value === undefined || (isLoose === true && value.startsWith('-'));
  if (!program?.takesAnything && rest.some(couldBeFlag)) return undefined;
  if (!program) return gitReading(rest);
  if (hasFlag(rest, program.never) || program.allows?.(rest) === false) return undefined;

  const isRecursive = hasFlag(rest, program.recursive);
  const paths =
    program.depth === 'none' ? [] : [...pathsIn(rest), ...(program.looksHere || isRecursive ? [literal('.')] : [])];
  return { depth: isRecursive ? 'tree' : program.depth, paths };
}

/** Operands, and the values of flags that are written with `=`. */
export function pathsIn(args: readonly Arg[]): Arg[] {
  return args.flatMap((arg) => {
    if (arg.value === undefined) return [];
    const [, joined] = /^-?-?[\w-]+=(.+)$/s.exec(arg.value) ?? [];
    return joined ? [arg, { ...arg, value: joined }] : arg;
  });
}
