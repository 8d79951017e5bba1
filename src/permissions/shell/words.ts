import type { Word, WordPart } from 'unbash';

/** A word of a command, as far as it can be known without running anything. */
export interface Arg {
  /** As it was written. */
  text: string;
  /** `undefined` when only running would tell. Wildcards stand in it as `STAR`, `ONE` and `SET`. */
  value: string | undefined;
  /** It is one of a loop's values or a pattern's matches, so nothing may hang on its position. */
  isLoose?: boolean;
  /** The shell will split it at spaces. */
  isSplit?: boolean;
  /** Its value is not known, but is the names of files as a program such as `find` lists them. */
  isListed?: boolean;
}

/** No command holds a NUL, so these can't be written. */
export const STAR = '\0*';
export const ONE = '\0?';
export const SET = '\0[';
/** What a process substitution stands for. */
export const PIPE = '/dev/fd/63';

const MAX_ALTERNATIVES = 64;

export interface WordScope {
  home: string;
  /** The values that variables are known to have. */
  variables: ReadonlyMap<string, readonly Arg[]>;
}

export const literal = (value: string): Arg => ({ text: value, value });
export const UNKNOWN: Arg = { text: '…', value: undefined };

/** The value of a word that is sure to be exactly one argument, and exactly that. */
export const plain = (arg: Arg | undefined): string | undefined => (arg?.isLoose ? undefined : arg?.value);

/** The arguments as one text, to match a pattern against. One that is not plain is a NUL. */
export const spelt = (args: readonly Arg[]): string => args.map((arg) => plain(arg) ?? '\0').join(' ');

/** One argument for each word that was written, though a word may stand for several. */
export const asWritten = (args: readonly Arg[]): Arg[] =>
  args.filter(({ text, isLoose }, at) => !(isLoose && text === args[at - 1]?.text));

/** Everything that a word may stand for. */
export function expand(word: Word, scope: WordScope): Arg[] {
  const { text } = word;
  // A word with no parts is bare text, and must not hold anything that the shell would act on.
  const isBare = !word.parts && !/[*?$`]|\[.*\]|\{.*[,.].*\}/.test(text.replace(/\\./gs, ''));
  const traits = { isLoose: false, isSplit: false };
  const values = isBare ? [word.value] : word.parts && joined(word.parts, false, scope, traits);
  const isTilde = text.startsWith('~');
  if (!values || (isTilde && !/^~(?:\/|$)/.test(text)) || /^\w+=(?:.*:)?~/.test(text))
    return [{ text, value: undefined }];
  return values.map((value) => ({ text, value: isTilde ? scope.home + value.slice(1) : value, ...traits }));
}

function joined(
  parts: readonly WordPart[],
  isQuoted: boolean,
  scope: WordScope,
  traits: Omit<Arg, 'text' | 'value'>,
): string[] | undefined {
  let values = [''];
  for (const part of parts) {
    const endings = valuesOf(part, isQuoted, scope, traits);
    if (!endings || values.length * endings.length > MAX_ALTERNATIVES) return undefined;
    values = values.flatMap((start) => endings.map((ending) => start + ending));
  }
  return values;
}

function valuesOf(
  part: WordPart,
  isQuoted: boolean,
  scope: WordScope,
  traits: Omit<Arg, 'text' | 'value'>,
): string[] | undefined {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return [part.value];
    case 'AnsiCQuoted':
      // Shells differ on numeric escapes, and a NUL ends the word.
      return /\\[^nt'"\\]/.test(part.text) ? undefined : [part.value];
    case 'DoubleQuoted':
      return joined(part.parts, true, scope, traits);
    case 'Glob':
      traits.isLoose = true;
      return part.kind === 'bracket' && /[$`/]/.test(part.text)
        ? undefined
        : [part.kind === 'star' ? STAR : part.kind === 'bracket' ? SET : ONE];
    case 'BraceExpansion':
      traits.isLoose = true;
      return /^\{[\w./-]+(?:,[\w./-]+)+\}$/.test(part.text) ? part.text.slice(1, -1).split(',') : undefined;
    case 'ProcessSubstitution':
      return [PIPE];
    case 'SimpleExpansion':
    case 'ParameterExpansion': {
      const [, bare, braced] = /^\$(?:(\w+)|\{(\w+)\})$/.exec(part.text) ?? [];
      const bound = scope.variables.get(bare ?? braced ?? '');
      Object.assign(traits, { isLoose: true, isSplit: traits.isSplit || !isQuoted });
      const isSafe = ({ value }: Arg): boolean =>
        value !== undefined && value !== '' && (isQuoted || !/(?<!\0)[\s*?[]/.test(value));
      return bound?.every(isSafe) ? bound.map(({ value = '' }) => value) : undefined;
    }
    default:
      return undefined;
  }
}
