import { closest, distance } from 'fastest-levenshtein';

const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code <= 0xdfff;

/** At most `length` UTF-16 units from the start, never ending inside a character. */
export function headOf(text: string, length: number): string {
  return text.slice(0, isLowSurrogate(text.charCodeAt(length)) ? length - 1 : length);
}

/** At most `length` UTF-16 units from the end, never starting inside a character. */
export function tailOf(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text.charCodeAt(start)) ? start + 1 : start);
}

/** One line of at most `length` units, for summaries and error messages. */
export function oneLine(text: string, length = 200): string {
  const line = headOf(text.trim(), length * 4).replace(/\s{2,}|[^\S ]/g, ' ');
  return line.length > length ? `${headOf(line, length - 1)}…` : line;
}

export function countLines(text: string): number {
  let count = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count += 1;
  return count;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few, and how many more there are. */
export function listOf(names: readonly string[], most = 8): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuoted(text: string): string {
  if (text.includes('\0')) throw new Error('A path or an argument cannot hold a NUL character.');
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return plural(bytes, 'byte');
  if (bytes < 1024 ** 2) return `${Math.round(bytes / 1024)} KB`;
  const [scale, unit] = bytes < 1024 ** 3 ? [1024 ** 2, 'MB'] : [1024 ** 3, 'GB'];
  return `${Number((bytes / scale).toFixed(1))} ${unit}`;
}

/** The candidate that `word` is most likely a misspelling of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const typed = word.toLowerCase().slice(0, 100);
  // Two letters that changed places count as two slips, and would lose to an unrelated short word.
  const lettersOf = (text: string): string => [...text].sort().join('');
  const shuffled = lowered.find((text) => lettersOf(text) === lettersOf(typed) && distance(typed, text) <= 2);
  const best = shuffled ?? (candidates.length > 0 ? closest(typed, lowered) : '');
  return distance(typed, best) <= Math.max(2, typed.length / 3) ? candidates[lowered.indexOf(best)] : undefined;
}

/** The candidate that `word` is, but for its case and at most one wrong, missing or swapped letter. */
export function evidentlyMeant(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.toLowerCase();
  const swapped = (at: number): string =>
    typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2);
  const isNear = (name: string): boolean =>
    name[0] === typed[0] &&
    Math.abs(name.length - typed.length) <= 1 &&
    (distance(typed, name) === 1 || [...typed].some((_letter, at) => swapped(at) === name));
  const fitting = (fits: (name: string) => boolean) => candidates.find((name) => fits(name.toLowerCase()));
  return fitting((name) => name === typed) ?? (typed.length > 2 ? fitting(isNear) : undefined);
}

/** A sentence to append to an error, or nothing. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const match = nearest(word, candidates);
  return match ? ` Did you mean ${match}?` : '';
}
