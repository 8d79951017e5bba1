// Puts text into the middle of a shell command so that it stays text.
import { oneLine } from '../../../util/index.ts';

/** `unknown` where no quoting is sure to hold, such as in a here-document or in what a shell reads a second time. */
export type Quoting = 'none' | 'single' | 'double' | 'comment' | 'unknown';

const TOKEN = {
  single: /'|[^']+/y,
  double: /\\.|\$\$|\$\{\w+\}|\$\(\(?|\$[{[]|./sy,
  none: /\\.|\$\$|\$\{\w+\}|\$?\(\(?|\$['{[]|<<|\[\[|(?<![^\s;&|()])#.*?(?:\n|$)|\w*sh(?:\s+-\S+)*?\s+-\w*c\b|\w+\[?|./sy,
};
const BEYOND_TELLING = /^(?:`|\$?\(\(|\$['{[]|<<|\[\[|\w+\[|\w*sh\s.*|eval|let|case|ssh|trap|watch)$/s;
const HARMLESS = /^[\p{L}\p{M}\p{N}_@%+:,./ -]*$/u;

/** The quoting in force at the end of the first part of a command. */
export function quotingAfter(start: string): Quoting {
  const open: (keyof typeof TOKEN)[] = [];
  for (let at = 0; at < start.length; ) {
    const quoting = open.at(-1) ?? 'none';
    TOKEN[quoting].lastIndex = at;
    const [token = ''] = TOKEN[quoting].exec(start) ?? [];
    at += token.length;
    if (quoting === 'single') {
      if (token === "'") open.pop();
    } else if (BEYOND_TELLING.test(token) || (at === start.length && (token === '$' || token === '\\')))
      return 'unknown';
    else if (token === '$(' || (quoting === 'none' && token === '(')) open.push('none');
    else if (token === (quoting === 'double' ? '"' : ')')) open.pop();
    else if (quoting === 'none' && (token === '"' || token === "'")) open.push(token === '"' ? 'double' : 'single');
    else if (quoting === 'none' && /^#[^\n]*$/.test(token) && /(?:^|[\s;&|()])$/.test(start.slice(0, -token.length)))
      return 'comment';
  }
  return open.at(-1) ?? 'none';
}

/** Outside quotes, each of the `words` becomes one argument. Throws when the text can't be made safe. */
export function asShellText({ text, words }: { text: string; words: string[] }, quoting: Quoting): string {
  const inSingleQuotes = (word: string): string => word.replaceAll("'", "'\\''");
  if (quoting === 'single') return inSingleQuotes(text);
  if (quoting === 'double') return text.replace(/[$`"\\]/g, '\\$&');
  if (quoting === 'none')
    return words.map((word) => (/^[\w@%+:./-]+$/.test(word) ? word : `'${inSingleQuotes(word)}'`)).join(' ');
  if (HARMLESS.test(text)) return text;
  throw new Error(`Its inline command could read "${oneLine(text, 60)}" as shell syntax. Give plain words only.`);
}
