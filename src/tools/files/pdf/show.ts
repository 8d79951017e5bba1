// A PDF as a model is shown it: each page's text, and a picture of those that text does not do justice to.

import type { ToolOutput } from '../../../core/action.ts';
import type { Context } from '../../../core/context.ts';
import { type Content, toContent } from '../../../core/messages.ts';
import { headOf, messageOf, oneLine, plural } from '../../../util/index.ts';
import { maxResultBytes } from '../../fit-output.ts';
import { fitImage, MAX_PICTURE_BYTES, MAX_PICTURES } from '../image.ts';
import { MAX_PAGE_BYTES } from '../page.ts';
import { ALL_PAGES, type Bookmark, type PdfPage, type PdfRequest, readPdf } from './run.ts';

const MAX_CONTENTS = 40;

type Ranges = PdfRequest['ranges'];

export async function showPdf(
  { label, bytes, pages: asked }: { label: string; bytes: Uint8Array; pages?: string },
  context: Context,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const ranges = asked?.trim() ? rangesIn(asked) : ALL_PAGES;
  const maxTextBytes = maxResultBytes(context, MAX_PAGE_BYTES);
  const maxPictures = context.model.info?.images === false ? 0 : MAX_PICTURES;
  const request = { ranges, maxTextBytes, maxPictures };
  const { pageCount, pages, bookmarks } = await readPdf(bytes, context, signal, request).catch((error: unknown) => {
    throw new Error(`${label} was not read: ${messageOf(error)}.`);
  });
  const last = pages.at(-1)?.number;
  if (!last) throw new Error(`${label} has only ${plural(pageCount, 'page')}.`);

  const shown = await Promise.all(pages.map((page) => showPage(page, pageCount, maxTextBytes, context)));
  const rest = rangesWithin(ranges, last + 1, pageCount);
  const contents = rest && ranges === ALL_PAGES ? contentsOf(bookmarks) : '';
  const more = rest ? toContent(`${contents}[Continue with pages "${rest}".]`) : [];
  return { content: [...shown.flat(), ...more], paged: true };
}

async function showPage(
  { number, lines, picture }: PdfPage,
  pageCount: number,
  maxChars: number,
  { secrets }: Context,
): Promise<Content[]> {
  const plain = lines.map(({ text }) => text).join('\n');
  const masked = secrets.mask(plain);
  const text =
    masked.length > maxChars ? `${headOf(masked, maxChars)}\n[The rest of this page is too long to show.]` : masked;
  const heading = `[Page ${number} of ${pageCount}]`;
  // A picture would show the secret that the text hides.
  if (!picture || masked !== plain)
    return toContent(`${heading}\n${text || '(It has no text: it is blank or a scan.)'}`);
  const { part } = await fitImage(Buffer.from(picture, 'base64'), MAX_PICTURE_BYTES);
  return [...toContent(`${heading}\n${text}`.trimEnd()), part];
}

function rangesIn(text: string): Ranges {
  return text.split(',').map((one) => {
    const [, first = 0, dash, last] = /^\s*(\d{1,9})\s*(?:([-–])\s*(\d{1,9})?\s*)?$/.exec(one) ?? [];
    const end = dash ? Number(last ?? Number.MAX_SAFE_INTEGER) : Number(first);
    if (Number(first) < 1 || end < Number(first))
      throw new Error('pages must be like "3", "1-5", "10-" or "1-3,7". The first page is 1.');
    return [Number(first), end];
  });
}

function rangesWithin(ranges: Ranges, from: number, to: number): string {
  return ranges
    .flatMap(([first, last]) => {
      const [start, end] = [Math.max(first, from), Math.min(last, to)];
      return start > end ? [] : start === end ? `${start}` : `${start}-${end}`;
    })
    .join(',');
}

/** As many levels of the outline as are short enough, so that the model can go straight to the pages that it needs. */
function contentsOf(bookmarks: Bookmark[]): string {
  const toDepth = (depth: number): Bookmark[] => bookmarks.filter(({ titles }) => titles.length <= depth);
  const listed = [3, 2].map(toDepth).find(({ length }) => length <= MAX_CONTENTS) ?? toDepth(1).slice(0, MAX_CONTENTS);
  const lines = listed.map(
    ({ page, titles }) => `${'  '.repeat(titles.length - 1)}${oneLine(titles.at(-1) ?? '', 80)}: ${page}\n`,
  );
  return lines.length > 0 ? `[Contents, by page]\n${lines.join('')}` : '';
}
