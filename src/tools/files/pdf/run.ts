// A PDF is parsed as WebAssembly in a process of its own, which can be stopped and takes its memory with it.

import type { Context } from '../../../core/context.ts';
import { exec } from '../../../host/exec.ts';
import { withShippedFile } from '../../../host/shipped.ts';
import { tryParseJson } from '../../../util/index.ts';

const TIME_LIMIT_MS = 120_000;

/** Reading stops before the page that would pass either limit, though never before the first. */
export interface PdfRequest {
  ranges: [first: number, last: number][];
  maxTextBytes: number;
  /** With 0, none is made. */
  maxPictures: number;
}

/** Heights count from the bottom of the page. */
export interface PdfLine {
  text: string;
  y: number;
}

export interface PdfPage {
  number: number;
  lines: PdfLine[];
  /** A PNG in base64, of a page that has a figure or is the only one asked for. */
  picture?: string;
}

export interface Bookmark {
  page: number;
  top: number;
  /** Those of the bookmarks above it, and then its own. */
  titles: string[];
}

export interface PdfAnswer {
  pageCount: number;
  pages: PdfPage[];
  bookmarks: Bookmark[];
}

export const ALL_PAGES: PdfRequest['ranges'] = [[1, Number.MAX_SAFE_INTEGER]];
const WHOLE_TEXT: PdfRequest = { ranges: ALL_PAGES, maxTextBytes: 20 * 1024 ** 2, maxPictures: 0 };

/** By default, all the text and no pictures. Rejects with a clause that says why the PDF can't be read. */
export function readPdf(
  bytes: Uint8Array,
  { local }: Context,
  signal: AbortSignal,
  request = WHOLE_TEXT,
): Promise<PdfAnswer> {
  return withShippedFile('pdf-reader.cjs', async (reader) => {
    const argv = [process.execPath, reader, JSON.stringify(request)];
    const { stoppedBy, stdout } = await exec(local, argv, { cwd: '/', input: bytes, timeoutMs: TIME_LIMIT_MS, signal });
    signal.throwIfAborted();
    if (stoppedBy === 'timeout') throw new Error(`reading it took over ${TIME_LIMIT_MS / 1000} seconds`);
    const answer = tryParseJson(stdout) as PdfAnswer | { fault: string } | undefined;
    if (!answer || 'fault' in answer) throw new Error(answer?.fault ?? 'the PDF reader crashed on it');
    return answer;
  });
}
