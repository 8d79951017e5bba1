// A program of its own, built as pdf-reader.cjs: a PDF on standard input, a `PdfText` on standard output.
// PDF.js needs built-ins that Node 20 lacks. Here, adding them affects nobody else.
import 'core-js/stable/index.js';
import { getDocumentProxy } from 'unpdf';
import { messageOf } from '../../core/errors.ts';
import type { PdfPart, PdfText } from './pdf.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Outline = Awaited<ReturnType<Pdf['getOutline']>>;

/** A step down the page of more than this many times the text's height starts a paragraph. */
const PARAGRAPH_GAP = 1.6;
const MAX_OUTLINE_DEPTH = 4;

/** A bookmark, with the titles of those above it. */
interface Mark {
  page: number;
  /** From the bottom of the page. */
  top: number;
  heading: string;
}

async function marksIn(outline: Outline | null, above: string[], pdf: Pdf): Promise<Mark[]> {
  const marks: Mark[] = [];
  for (const { title, dest, items } of above.length < MAX_OUTLINE_DEPTH ? (outline ?? []) : []) {
    const titles = [...above, title.trim()];
    try {
      const [page, fit, first, second] = (typeof dest === 'string' ? await pdf.getDestination(dest) : dest) ?? [];
      const top = fit.name === 'XYZ' ? second : fit.name === 'FitH' ? first : undefined;
      marks.push({
        page: (await pdf.getPageIndex(page)) + 1,
        top: top ?? Number.MAX_VALUE,
        heading: titles.join(' > '),
      });
    } catch {
      // It leads nowhere in this file, though those under it may.
    }
    marks.push(...(await marksIn(items, titles, pdf)));
  }
  return marks;
}

async function partsOf(pdf: Pdf): Promise<PdfPart[]> {
  const marks = await marksIn(await pdf.getOutline().catch(() => null), [], pdf);
  marks.sort((a, b) => a.page - b.page || b.top - a.top);
  const parts: PdfPart[] = [];
  for (let number = 1; number <= pdf.numPages; number += 1) {
    const page = await pdf.getPage(number);
    const carried = marks.findLast((mark) => mark.page < number);
    const own = marks.filter((mark) => mark.page === number);
    let previous: { y: number; height: number } | undefined;
    for (const item of (await page.getTextContent()).items) {
      if (!('str' in item)) continue;
      const y: number = item.transform[5];
      const heading = (own.findLast(({ top }) => top >= y) ?? carried)?.heading ?? '';
      let part = parts.at(-1);
      if (part?.page !== number || part.heading !== heading) {
        part = { page: number, heading, text: '' };
        parts.push(part);
      }
      if (item.str.trim() !== '') {
        if (previous && previous.y - y > PARAGRAPH_GAP * Math.max(previous.height, item.height)) part.text += '\n\n';
        previous = { y, height: item.height };
      }
      part.text += item.hasEOL ? `${item.str}\n` : item.str;
    }
    page.cleanup();
  }
  return parts;
}

async function read(): Promise<PdfText> {
  const pieces: Buffer[] = [];
  for await (const piece of process.stdin) pieces.push(piece);
  try {
    const data = new Uint8Array(Buffer.concat(pieces));
    return { parts: await partsOf(await getDocumentProxy(data, { verbosity: 0, useWasm: false })) };
  } catch (error) {
    const isLocked = error instanceof Error && error.name === 'PasswordException';
    return { fault: isLocked ? 'it is encrypted' : `it can't be read as a PDF: ${messageOf(error)}` };
  }
}

// Standard output is for the answer alone.
console.log = console.info = console.error;
void read().then((text) => process.stdout.write(JSON.stringify(text)));
