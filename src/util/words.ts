import { UsageError } from './errors.ts';

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(["' ])|(\s+)|(["'])|./gs;

/** A command's arguments, parted at spaces outside quotes. Nothing is expanded, and `C:\dir` stays as it is. */
export function splitWords(text: string): string[] {
  const words: (string | undefined)[] = [undefined];
  for (const [piece, single, double, escaped, space, unclosed] of text.matchAll(PIECE)) {
    if (unclosed) throw new UsageError(`A ${unclosed} is not closed.`);
    if (space) words.push(undefined);
    else words.push((words.pop() ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? piece));
  }
  return words.filter((word) => word !== undefined);
}

/** The inverse of `splitWords`, which a POSIX shell reads alike. */
export function joinWords(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(' ');
}
