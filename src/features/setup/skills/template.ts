// Fills in a skill's text. It is gone over once, so nothing that is put in is ever read as a placeholder or a command.

import { attempt, splitWords } from '../../../util/index.ts';
import { asShellText, quotingAfter } from './quoting.ts';
import { INLINE_COMMAND, type Skill } from './skill.ts';

export type Piece = { prose: string } | { command: string };

/** What a placeholder stands for. `words` is the same, parted as a shell would part it. */
interface Value {
  text: string;
  words: string[];
  /** An `$N` beyond the last argument. */
  isMissing?: boolean;
}

const IN_AWK_PROGRAM =
  /\b[gmn]?awk(?: +(?:-[Fv] *(?:\w+=)?(?:'[^'\n]*'|"[^"\n]*")|[^\s'`|;]+)){0,8} +(?<!-F +)'[^'`]*$/;
const CODE = /^[ \t]*(```+|~~~+)(!?).*\n([\s\S]*?)\n[ \t]*\1|`([^`\n]+)`/gm;

/** Older files do, and so never mention the argument before it. A listing or a quoted script has a `$1` of its own. */
function countsFromOne({ body, argumentNames }: Skill): boolean {
  const telling = body.replace(CODE, (_whole, fence?: string, runs?: string, fenced?: string, spanned?: string) => {
    const code = fence && !runs ? '' : (fenced ?? spanned ?? '');
    return ` ${code.replace(/\$\d/g, (found, at: number) => (quotingAfter(code.slice(0, at)) === 'single' ? '' : found))} `;
  });
  const countsFromZero = argumentNames.length > 0 || body.includes('$ARGUMENTS[') || /\$0(?!\w|[.,]\d)/.test(telling);
  return !countsFromZero && /\$1(?!\w|[.,]\d)/.test(telling);
}

/** Throws when an argument can't be put into a command as mere text. */
export function fillIn(skill: Skill, args: string, variables: Readonly<Record<string, string>>): Piece[] {
  const { body, argumentNames } = skill;
  // An apostrophe in a sentence is no open quote.
  const words = attempt(() => splitWords(args)) ?? args.split(/\s+/);
  const names = ['ARGUMENTS', ...argumentNames.toSorted((a, b) => b.length - a.length)].join('|');
  const placeholder = new RegExp(
    String.raw`\\?\$(?:\{(\w+)\}|ARGUMENTS\[(\d+)\]|(\d{1,2})(?!\w|[.,]\d)|(${names})(?!\w))`,
    'g',
  );
  const first = countsFromOne(skill) ? 1 : 0;
  let hasTakenArguments = false;

  function valueFor([, variable, index, digits, name]: RegExpMatchArray): Value | undefined {
    const one = (text: string | undefined): Value => ({ text: text ?? '', words: text === undefined ? [] : [text] });
    if (variable && Object.hasOwn(variables, variable)) return one(variables[variable]);
    if ((variable ?? name) === 'ARGUMENTS') return { text: args, words };
    if (variable) return undefined;
    if (name) return one(words[argumentNames.indexOf(name)]);
    const word = words[index ? Number(index) : Number(digits) - first];
    return { ...one(word), isMissing: word === undefined && !index };
  }

  /** `spell` is given the text so far, and may leave a placeholder as it is. */
  function filled(text: string, spell: (value: Value, before: string) => string | undefined): string {
    let [result, end] = ['', 0];
    for (const match of text.matchAll(placeholder)) {
      result += text.slice(end, match.index);
      end = match.index + match[0].length;
      const value = valueFor(match);
      const isEscaped = value && match[0].startsWith('\\');
      const isField = match[3] !== undefined && IN_AWK_PROGRAM.test(result);
      const spelt = value && !isEscaped && !isField ? spell(value, result) : undefined;
      hasTakenArguments ||= spelt !== undefined && !value?.isMissing && !match[1]?.startsWith('CLAUDE_');
      result += spelt ?? match[0].slice(isEscaped ? 1 : 0);
    }
    return result + text.slice(end);
  }

  const prose = (text: string): Piece => ({
    prose: filled(text, (value) => (value.isMissing ? undefined : value.text)),
  });
  const command = (text: string): Piece => ({
    command: filled(text, (value, before) => {
      const quoting = quotingAfter(before);
      // As in `perl -pe 's/(a)/$1/'`.
      if (quoting === 'comment' || (value.isMissing && quoting === 'single')) return undefined;
      return asShellText(value, quoting);
    }),
  });

  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: whole, 1: fenced, 2: spanned = '', index } of body.matchAll(INLINE_COMMAND)) {
    pieces.push(prose(body.slice(end, index)), command(fenced ?? spanned));
    end = index + whole.length;
  }
  pieces.push(prose(body.slice(end)));
  return args && !hasTakenArguments ? [...pieces, { prose: `\n\nARGUMENTS: ${args}` }] : pieces;
}
