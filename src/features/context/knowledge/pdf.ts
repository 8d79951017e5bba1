import { type PdfAnswer, readPdf } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { oneLine } from '../../../util/index.ts';
import { type Chunk, chunksOf } from './chunks.ts';

type Bookmark = PdfAnswer['bookmarks'][number];

/** Rejects with the reason why there are none. */
export async function pdfChunks(bytes: Uint8Array, name: string, context: Context): Promise<Chunk[]> {
  const { pages, pageCount, bookmarks } = await readPdf(bytes, context, context.signal);
  if (pages.length < pageCount) throw new Error('it has too much text');
  const chunks = pages.flatMap((page) =>
    sectionsOf(page, bookmarks)
      .flatMap(({ mark, text }) => {
        const heading = oneLine(mark?.titles.join(' > ').toWellFormed() ?? '', 400) || name;
        return chunksOf(context.secrets.mask(text), heading, { isMarkdown: false });
      })
      .map((chunk) => ({ ...chunk, first: page.number, last: page.number })),
  );
  if (chunks.length === 0) throw new Error('it has no text that can be read, and may be scanned images');
  return chunks;
}

/** Each is as much of the page as lies under one bookmark. */
function sectionsOf(
  { number, lines }: PdfAnswer['pages'][number],
  bookmarks: Bookmark[],
): { mark?: Bookmark; text: string }[] {
  const carried = bookmarks.findLast(({ page }) => page < number);
  const own = bookmarks.filter(({ page }) => page === number);
  const sections: { mark?: Bookmark; text: string }[] = [];
  for (const { text, y } of lines) {
    const mark = own.findLast(({ top }) => top >= y) ?? carried;
    const open = sections.at(-1);
    if (open && open.mark === mark) open.text += `\n${text}`;
    else sections.push({ mark, text });
  }
  return sections;
}
