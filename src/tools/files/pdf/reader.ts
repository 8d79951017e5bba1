// A program of its own, built as pdf-reader.cjs. Its argument is a `PdfRequest`, its input a PDF, its output a `PdfAnswer`.
import { messageOf } from '../../../util/index.ts';
import { PdfDocument } from './document.ts';
import type { PdfAnswer, PdfPage, PdfRequest } from './run.ts';

function pagesOf(document: PdfDocument, { ranges, maxTextBytes, maxPictures }: PdfRequest): PdfPage[] {
  const all = Array.from({ length: document.pageCount }, (_page, at) => at + 1);
  const wanted = all.filter((number) => ranges.some(([first, last]) => first <= number && number <= last));
  const pages: PdfPage[] = [];
  let [bytes, pictures] = [0, 0];
  for (const number of wanted) {
    const page = document.withPage(number, (open): PdfPage | undefined => {
      const lines = open.lines();
      const needsPicture = maxPictures > 0 && (wanted.length === 1 || open.hasFigure(lines.length > 0));
      bytes += lines.reduce((sum, { text }) => sum + Buffer.byteLength(text) + 1, 0);
      pictures += Number(needsPicture);
      if (pages.length > 0 && (bytes > maxTextBytes || pictures > maxPictures)) return undefined;
      return { number, lines, picture: needsPicture ? open.png().toString('base64') : undefined };
    });
    if (!page) break;
    pages.push(page);
  }
  return pages;
}

async function answer(request: PdfRequest): Promise<PdfAnswer> {
  const pieces: Buffer[] = [];
  for await (const piece of process.stdin) pieces.push(piece);
  const document = await PdfDocument.open(Buffer.concat(pieces));
  return { pageCount: document.pageCount, pages: pagesOf(document, request), bookmarks: document.bookmarks() };
}

// Standard output is for the answer alone.
console.log = console.error;
void answer(JSON.parse(process.argv[2] ?? ''))
  .catch((error: unknown) => ({ fault: messageOf(error) }))
  .then((result) => process.stdout.write(JSON.stringify(result)));
