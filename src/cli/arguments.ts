import { parseArgs } from 'node:util';
import { UsageError } from '../core/errors.ts';
import { own } from '../core/json.ts';
import { nearest, oneLine } from '../core/text.ts';
import { FLAGS, type Flag, type Flags } from './flags.ts';

export interface Arguments {
  flags: Flags;
  words: string[];
  /** The first thing that is wrong. The flags around it are still read, so that it can be told in the right format. */
  fault?: UsageError;
}

const ALL: Record<string, Flag> = FLAGS;
const SESSION_ID = /^[\da-f][\da-f-]{3,}$/;
const RULE = /^(?:[A-Z]\w+|mcp__[\w*-]+)(?:\(.*\))?$/s;

const takesValue = (flag: Flag): boolean => flag.value !== undefined || flag.choices !== undefined;

export function parseArguments(argv: readonly string[]): Arguments {
  const options = Object.fromEntries(
    Object.entries(ALL).flatMap(([name, flag]) => {
      // Whether a word after --resume is its id is settled below.
      const type = takesValue(flag) && name !== 'resume' ? ('string' as const) : ('boolean' as const);
      return [
        [name, flag.short ? { type, short: flag.short } : { type }],
        ...(flag.alias ? [[flag.alias, { type }]] : []),
      ];
    }),
  );
  const { tokens } = parseArgs({ args: [...argv], options, strict: false, tokens: true });
  const values: Record<string, string | string[] | true> = {};
  const words: { text: string; after: string | undefined }[] = [];
  let fault: UsageError | undefined;
  let previous: string | undefined;

  for (const token of tokens) {
    if (token.kind === 'option-terminator') previous = undefined;
    else if (token.kind === 'positional') {
      words.push({ text: token.value, after: previous });
      if (previous === 'resume' || !RULE.test(token.value)) previous = undefined;
    } else {
      const name =
        Object.keys(ALL).find((name) => name === token.name || ALL[name]?.alias === token.name) ?? token.name;
      const value = name === 'resume' ? (token.value ?? '') : token.value;
      const problem = problemWith(name, token.rawName, value, token.inlineValue);
      if (problem) fault ??= new UsageError(problem);
      else
        values[name] = ALL[name]?.isRepeatable ? [...((values[name] as string[]) ?? []), value ?? ''] : (value ?? true);
      previous = name;
    }
  }
  const flags = values as Flags;
  return { flags, words: claimWords(flags, words), fault };
}

function problemWith(
  name: string,
  typed: string,
  value: string | undefined,
  isInline: boolean | undefined,
): string | undefined {
  const flag = own(ALL, name);
  if (!flag) {
    const guess = name.length > 1 && nearest(name, Object.keys(ALL));
    const next = guess ? `Did you mean --${guess}?` : 'See --help. A prompt that starts with a dash goes after --.';
    return `There is no flag ${oneLine(typed, 60)}. ${next}`;
  }
  if (!takesValue(flag)) return value === undefined ? undefined : `${typed} takes no value.`;
  if (value === undefined || (!isInline && /^--?[a-z][\w-]*$/i.test(value))) return `${typed} needs a value.`;
  if (flag.choices && !flag.choices.includes(value))
    return `${typed} must be one of ${flag.choices.join(', ')}, not "${oneLine(value, 60)}".`;
  return undefined;
}

/** Gives a word to the flag before it where it can only belong there, and returns the rest, which are the prompt. */
function claimWords(flags: Flags, words: { text: string; after: string | undefined }[]): string[] {
  const rest = [...words];
  for (const word of words) {
    const { text, after } = word;
    const leavesAPrompt = rest.length > 1;
    if (
      after === 'resume' &&
      flags.resume === '' &&
      (SESSION_ID.test(text) || (leavesAPrompt && word === words.at(-1)) || words.length === 2)
    ) {
      flags.resume = text;
    } else if (
      (after === 'allowedTools' || after === 'disallowedTools') &&
      RULE.test(text) &&
      (leavesAPrompt || text.endsWith(')'))
    ) {
      flags[after]?.push(text);
    } else continue;
    rest.splice(rest.indexOf(word), 1);
  }
  return rest.map((word) => word.text);
}
