import { headOf } from '../../../util/index.ts';
import { type Span, sectionsOf } from './sections.ts';

const MAX_CHARS = 1200;

export interface Chunk {
  /** The headings above it, outermost first. Under none, the file's name. */
  heading: string;
  text: string;
  /** Lines from 1, both included. In a PDF, the page. */
  first: number;
  last: number;
}

/** A chunk never crosses a heading. A long section is split between paragraphs, or failing that lines, or words. */
export function chunksOf(text: string, name: string, { isMarkdown }: { isMarkdown: boolean }): Chunk[] {
  const lines = text.split(/\r\n|\r|\n/).map((line) => line.trimEnd());
  const offsets = [0];
  for (const line of lines) offsets.push((offsets.at(-1) ?? 0) + line.length + 1);
  const fits = (first: number, last: number): boolean =>
    (offsets[last + 1] ?? 0) - (offsets[first] ?? 0) <= MAX_CHARS + 1;
  const linesOf = ([first, last]: Span): Span[] =>
    lines.slice(first, last + 1).flatMap((line, at): Span[] => (line ? [[first + at, first + at]] : []));

  return sectionsOf(lines, isMarkdown).flatMap(({ headings, paragraphs }) => {
    const heading = headings.join(' > ') || name;
    const spans: Span[] = [];
    for (const [first, last] of paragraphs.flatMap((span) => (fits(...span) ? [span] : linesOf(span)))) {
      const open = spans.at(-1);
      if (open && fits(open[0], last)) open[1] = last;
      else spans.push([first, last]);
    }
    return spans.flatMap(([first, last]) =>
      piecesOf(lines.slice(first, last + 1).join('\n'))
        .filter((piece) => /[\p{L}\p{N}]/u.test(piece))
        .map((text) => ({ heading, text, first: first + 1, last: last + 1 })),
    );
  });
}

/** Only a single line can be too long by now. */
function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > MAX_CHARS) {
    const head = headOf(rest, MAX_CHARS);
    const ends = [Math.max(head.lastIndexOf('. '), head.lastIndexOf('。')), head.lastIndexOf(' ')];
    const length = (ends.find((end) => end > MAX_CHARS / 2) ?? head.length - 1) + 1;
    pieces.push(rest.slice(0, length).trimEnd());
    rest = rest.slice(length).trimStart();
  }
  return [...pieces, rest];
}
