import type { Arg } from './words.ts';

/**
 * Whether any of `flags`, which are parted by spaces, may be among `args`: alone, in a cluster, with a value, or
 * abbreviated. It looks past `--` and into values too, since where those are depends on the program.
 */
export function hasFlag(args: readonly Arg[], flags = ''): boolean {
  const wanted = flags.split(' ').filter(Boolean);
  return args.some(({ value = '' }) => {
    const [name = ''] = value.split('=', 1);
    if (name.startsWith('--')) return name.length > 2 && wanted.some((flag) => flag.startsWith(name));
    return value.startsWith('-') && wanted.some((flag) => flag.length === 2 && value.includes(flag.charAt(1), 1));
  });
}

/** Whether one of `flags` is sure to be there, alone or clustered only with the letters of `others`. */
export function surelyHasFlag(args: readonly Arg[], flags: string, others = ''): boolean {
  const wanted = flags.split(' ');
  const end = args.findIndex(({ value }) => value === '--');
  return args.slice(0, end === -1 ? undefined : end).some(({ value = '' }) => {
    const letters = /^-\w+$/.test(value) ? [...value.slice(1)].filter((letter) => !others.includes(letter)) : [];
    return wanted.includes(letters.length === 1 ? `-${letters[0]}` : value);
  });
}

/** The arguments that are no flags. The value of a flag is counted too when it stands apart. */
export function operandsOf(args: readonly Arg[]): Arg[] {
  const isFlag = ({ value = '' }: Arg): boolean => value.startsWith('-') && value !== '-';
  const first = args.findIndex((arg) => arg.value === '--' || !isFlag(arg));
  // Some programs take all that follows the first operand for operands.
  return first === -1 ? [] : args.slice(args[first]?.value === '--' ? first + 1 : first);
}

/** Those that don't start with a dash, wherever they stand, and all after `--`. */
export function wordsOf(args: readonly Arg[]): Arg[] {
  const end = args.findIndex(({ value }) => value === '--');
  return args.filter(({ value }, at) => (end !== -1 && at > end) || !value?.startsWith('-'));
}
