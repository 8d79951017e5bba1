// Programs that run other programs.
import { type Arg, plain, UNKNOWN } from './words.ts';

const SYSTEM_FOLDER = /^(?:\/usr)?\/bin\/[^/]+$/;
const HARMLESS_FOR_PROGRAMS =
  /^(?:LANG|LC_\w+|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CI|DEBUG|NODE_ENV|RUST_(?:LOG|BACKTRACE)|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE)|GO(?:OS|ARCH)|CGO_ENABLED)$/;

/** For each wrapper that only passes a command on, the arguments that may come before that command. */
const PLAIN_WRAPPERS: Record<string, RegExp> = {
  timeout: /^(?:(?:--foreground|--preserve-status|-[ks] \w+) )*\d+(?:\.\d+)?[smhd]? /,
  nice: /^(?:-n -?\d+ |-\d+ )?/,
  stdbuf: /^(?:-[ioe] ?(?:L|\d+) )+/,
  time: /^(?:-p )?/,
  nohup: /^/,
  command: /^/,
  builtin: /^/,
  xargs: /^(?:(?:-0|-r|-n ?\d+) )*/,
  env: /^(?:[A-Za-z_]\w*=\S* )*/,
};
const OTHER_WRAPPERS = new Set(
  'sudo doas su exec setsid watch flock chroot ionice taskset chrt strace ltrace unshare nsenter busybox script parallel caffeinate'.split(
    ' ',
  ),
);
const SHELLS = new Set(['bash', 'sh', 'dash', 'zsh', 'ksh', 'ash', 'fish']);
const FIND_ACTIONS = ['-exec', '-execdir', '-ok', '-okdir'];
/** How far into a wrapper's arguments a command is looked for. */
const MAX_WRAPPER_ARGS = 12;

export interface Wrapping {
  /** It does nothing but run what is inside, so that is what gets judged. */
  isTransparent: boolean;
  commands?: Arg[][];
  script?: string;
  settings?: string[];
  needsExactRule?: boolean;
  unknownPrograms?: string;
}

const FROM_INPUT: Wrapping = { isTransparent: false, unknownPrograms: 'a shell takes its commands from its input' };
const isStream = (arg: Arg | undefined): boolean => /^\/(?:dev|proc)\//.test(arg?.value ?? '');

/** The program's name without its folder. */
export const programOf = ([name]: readonly Arg[]): string | undefined => plain(name)?.split('/').at(-1);

/** Whether the name is sure to mean the system's program, not a file that only has its name. */
export const isSystemProgram = ([name]: readonly Arg[]): boolean =>
  !plain(name)?.includes('/') || SYSTEM_FOLDER.test(plain(name) ?? '');

/** A shell's own variable is harmless if it is in lower case, since few of those reach a program, or is a usual name for a text. */
export function isHarmlessVariable(name: string, of: 'shell' | 'program'): boolean {
  return of === 'program'
    ? HARMLESS_FOR_PROGRAMS.test(name)
    : /^(?:[a-z][a-z\d_]*|(?:COMMIT_)?(?:MSG|MESSAGE)|BRANCH|BASE|TAG|SHA|FILES?)$/.test(name) &&
        !/proxy|^npm_|^yarn_|^path$/.test(name);
}

export function unwrap(args: Arg[], isFedNames = false): Wrapping | undefined {
  const program = programOf(args) ?? '';
  const rest = args.slice(1);
  if (program === 'command' && /^-[vV]$/.test(plain(rest[0]) ?? '')) return undefined;
  if (program === 'eval') return { isTransparent: false, script: rest.map((arg) => plain(arg) ?? arg.text).join(' ') };
  if (program === 'find') return unwrapFind(rest);
  if ((program === 'source' || program === '.') && isStream(rest[0])) return FROM_INPUT;
  if (SHELLS.has(program)) return unwrapShell(program, args);
  if (!Object.hasOwn(PLAIN_WRAPPERS, program)) return OTHER_WRAPPERS.has(program) ? guessInside(rest) : undefined;

  const spelt = rest.map((arg) => `${plain(arg)?.replace(/\s/g, '_') ?? '\0'} `).join('');
  const own = PLAIN_WRAPPERS[program]?.exec(spelt)?.[0];
  const count = own === undefined ? 0 : own.split(' ').length - 1;
  const inner = rest.slice(count);
  const first = plain(inner[0]);
  if (
    own === undefined ||
    inner.length === 0 ||
    first?.startsWith('-') ||
    first?.includes('=') ||
    !isSystemProgram(args)
  )
    return guessInside(rest);
  const variables = program === 'env' ? rest.slice(0, count).map((arg) => plain(arg) ?? '') : [];
  return {
    isTransparent: true,
    commands: [program === 'xargs' ? [...inner, { ...UNKNOWN, isListed: isFedNames }] : inner],
    settings: variables.filter((setting) => !isHarmlessVariable(setting.split('=', 1)[0] ?? '', 'program')),
  };
}

/** Where a wrapper's flags end is not known, so the command is taken to start at each word that could be a name. */
function guessInside(rest: Arg[]): Wrapping {
  const starts = rest
    .slice(0, MAX_WRAPPER_ARGS)
    .flatMap((arg, at) => (/^[^-\s=][^\s=]*$/.test(plain(arg) ?? '') ? at : []));
  const quoted = rest.flatMap((arg) => (/\s/.test(plain(arg) ?? '') ? (plain(arg) ?? '') : []));
  return {
    isTransparent: false,
    commands: starts.map((at) => rest.slice(at)),
    script: quoted.find((text) => /^[\w./-]+ [\w\s./;&|=-]+$/.test(text)),
    unknownPrograms:
      rest.length > 0 && rest.findIndex((arg) => arg.value === undefined) === 0
        ? 'the name of a program is only known when it runs'
        : undefined,
  };
}

function unwrapShell(program: string, args: Arg[]): Wrapping | undefined {
  const at = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(plain(arg) ?? ''));
  const isOption = (arg: Arg, index: number): boolean =>
    /^[-+][\w-]*$/.test(plain(arg) ?? '') || /^[-+]\w*[oO]$/.test(plain(args[index - 1]) ?? '');
  const operandAt = args.findIndex((arg, index) => index > Math.max(at, 0) && !isOption(arg, index));
  if (at === -1) {
    const options = args.slice(1, operandAt === -1 ? undefined : operandAt).map(({ text }) => text);
    if (options.includes('--version') || options.includes('--help')) return undefined;
    const readsInput = operandAt === -1 || isStream(args[operandAt]) || options.some((text) => /^-[a-z]*s/.test(text));
    return readsInput ? FROM_INPUT : undefined;
  }
  const script = plain(args[operandAt]);
  if (script === undefined)
    return { isTransparent: false, unknownPrograms: "a shell's script is only known when it runs" };
  // Another shell reads these otherwise than bash, whose grammar this is.
  const isBash = program === 'bash' || (program === 'sh' && !/\$['[]|&>|\[\[|\(\(|[<>]\(|\{/.test(script));
  return {
    isTransparent: isBash && isSystemProgram(args) && args.length === 3 && /^-[eu]*c$/.test(plain(args[1]) ?? ''),
    script,
  };
}

function unwrapFind(rest: Arg[]): Wrapping | undefined {
  const commands = rest.flatMap((arg, at) => {
    if (!FIND_ACTIONS.includes(arg.value ?? '')) return [];
    const words = rest.slice(at + 1);
    const end = words.findIndex(({ value }) => value === ';' || value === '+');
    return [words.slice(0, end === -1 ? undefined : end)];
  });
  const mayAct = commands.length > 0 || rest.some(({ value }) => value === undefined || value === '-delete');
  return mayAct ? { isTransparent: false, commands, needsExactRule: true } : undefined;
}

const INTERPRETER = /^(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php)$/;

/** Which word of a command names the file that it runs. */
export const scriptPosition = (program: string): number => Number(INTERPRETER.test(program));
