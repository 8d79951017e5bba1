import { readShippedUnder } from '../../../plugin/files.ts';
import { didYouMean } from '../../../util/index.ts';

const MAX_SECTIONS = 4;
/** Of a longer section, only the lines that match are given. */
const MAX_SECTION_CHARS = 3000;

const FILLER = /^(?:an|and|can|do|does|for|how|in|is|it|me|my|of|on|or|the|to|up|what|where|why|with)$/i;

export interface Page {
  name: string;
  text: string;
}

export const loadManual = (): Page[] =>
  [...readShippedUnder('manual/')].map(([file, bytes]) => ({
    name: file.replace(/\.md$/, ''),
    text: bytes.toString(),
  }));

export const contentsOf = (pages: readonly Page[]): string => pages.map(({ name }) => name).join(', ');

/** Also takes a page as the manual's own links name it, and a page of the reference without its folder. */
export function pageNamed(given: string, pages: readonly Page[]): Page {
  const wanted = given
    .trim()
    .toLowerCase()
    .replace(/^(?:docs|\.\.)\/|(?:\.md)?(?:#.*)?$/g, '');
  const page = pages.find(({ name }) => name === wanted) ?? pages.find(({ name }) => name === `reference/${wanted}`);
  if (page) return page;
  const hint = didYouMean(
    wanted,
    pages.map(({ name }) => name),
  );
  throw new Error(`The manual has no page "${given}".${hint} Its pages are ${contentsOf(pages)}.`);
}

/** The sections that fit best, by BM25, with a word in a heading counting as it would at most in the text. */
export function searchManual(query: string, pages: readonly Page[]): string {
  const sections = pages.flatMap(({ name, text }) =>
    text.split(/^(?=#{2,3} )/m).map((body) => ({ name, body, title: `${name} ${body.split('\n', 1)[0]}` })),
  );
  const usualLength = sections.reduce((sum, { body }) => sum + body.length, 0) / sections.length;
  const words = (query.match(/\w{2,}/g) ?? []).filter((word) => !FILLER.test(word)).slice(0, 20);
  const terms = words.map((word) => {
    const pattern = new RegExp(`\\b${word.replace(/(?<=\w{3})(?:ing|s)$/, '')}`, 'gi');
    const countIn = (text: string): number => text.match(pattern)?.length ?? 0;
    const holders = sections.filter(({ body }) => countIn(body) > 0).length;
    return { countIn, rarity: Math.log(1 + sections.length / (1 + holders)) };
  });
  const scoreOf = ({ body, title }: { body: string; title: string }): number =>
    terms.reduce((score, { countIn, rarity }) => {
      const count = countIn(body);
      const inText = count / (count + 0.3 + (0.9 * body.length) / usualLength);
      return score + rarity * (inText + Math.min(1, countIn(title)));
    }, 0);
  const excerptOf = (body: string): string =>
    body.length <= MAX_SECTION_CHARS
      ? body
      : body
          .split('\n')
          .filter((line, at) => at === 0 || terms.some(({ countIn }) => countIn(line) > 0))
          .join('\n');

  const best = sections
    .map((section) => ({ ...section, score: scoreOf(section) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_SECTIONS);
  const found = best.map(({ name, body }) => `[From the page "${name}"]\n${excerptOf(body).trim()}`);
  return found.join('\n\n') || `Nothing matches in these pages: ${contentsOf(pages)}.`;
}
