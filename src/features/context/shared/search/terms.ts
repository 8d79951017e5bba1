// How text is cut into words for the index, and a question into words to look for. SQLite stems both.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]+/gu;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const CAMEL_CASE = /\b[A-Za-z][a-z\d]{1,40}(?:[A-Z][A-Za-z\d]{0,40})\b/g;
const MAX_TERMS = 48;
const MAX_QUERY_CHARS = 2000;

/** Words that every question has, and that would make any entry match it. */
const COMMON = new Set(
  `a about after all also am an and any are as at be because been before being but by can could did do does doing for from
  get had has have he her here his how i if in into is it its just me more my no not of on or our s she should so some t
  than that the their them then there these they this those to up us was we were what when where which who why will with
  would you your`.split(/\s+/),
);
/** The same for Chinese. These are taken out before it is cut up. */
const COMMON_CHINESE =
  /为什么|什么|怎么样|怎么|怎样|如何|哪里|哪个|哪些|是否|可以|应该|我们|你们|请问|[的吗呢吧了是我]/g;

/** Scripts that have no spaces are indexed as overlapping pairs, which needs no dictionary. */
function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((second, at) => characters[at] + second);
}

export const isUnspaced = (text: string): boolean => text.search(UNSPACED) !== -1;

const withParts = (word: string): string => `${word} ${word.replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ')}`;

/** `fetchUser` is also found as "fetch user", and a Chinese word of one character by itself. */
export function indexable(text: string): string {
  const spaced = text.replace(CAMEL_CASE, withParts);
  if (!/[^\0-\xff]/.test(spaced)) return spaced;
  return spaced.normalize('NFKC').replace(UNSPACED, (run) => ` ${[...pairsOf(run), ...run].join(' ')} `);
}

export function wordsOf(text: string): string[] {
  const spaced = text
    .normalize('NFKC')
    .replace(CAMEL_CASE, withParts)
    .replace(UNSPACED, (run) => ` ${pairsOf(run).join(' ') || run} `);
  return [...new Set(spaced.toLowerCase().match(WORD))];
}

/** Letters and digits only, so no operator of SQLite's gets through. Common words count only if there are no others. */
export function termsOf(query: string): string[] {
  const head = query.slice(0, MAX_QUERY_CHARS).toWellFormed();
  const telling = wordsOf(head.replace(COMMON_CHINESE, ' ')).filter((word) => !COMMON.has(word));
  const all = wordsOf(head);
  return (telling.length > 0 || all.length > 2 ? telling : all).slice(0, MAX_TERMS);
}
