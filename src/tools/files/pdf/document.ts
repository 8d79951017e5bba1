import { Page } from './page.ts';
import { loadPdfium, OUT_BYTES, type Pdfium } from './pdfium.ts';
import type { Bookmark } from './run.ts';

const PASSWORD_ERROR = 4;
/** A link, a comment's window, and a form's field. */
const NOT_COMMENTS = [2, 16, 20];
const FLATTENED = 1;
const MAX_OUTLINE_DEPTH = 4;

export class PdfDocument {
  readonly #api: Pdfium;
  readonly #handle: number;

  private constructor(api: Pdfium, handle: number) {
    this.#api = api;
    this.#handle = handle;
  }

  static async open(bytes: Buffer): Promise<PdfDocument> {
    const api = await loadPdfium();
    const address = api.pdfium.wasmExports.malloc(bytes.length);
    bytes.copy(api.bytesAt(address, bytes.length));
    const handle = api.FPDF_LoadMemDocument(address, bytes.length, '');
    if (handle) return new PdfDocument(api, handle);
    throw new Error(api.FPDF_GetLastError() === PASSWORD_ERROR ? 'it is encrypted' : "it can't be read as a PDF");
  }

  get pageCount(): number {
    return this.#api.FPDF_GetPageCount(this.#handle);
  }

  /** Pages count from 1. What was typed into a form or a note becomes a part of the page. */
  withPage<T>(number: number, work: (page: Page) => T): T {
    const api = this.#api;
    let page = api.FPDF_LoadPage(this.#handle, number - 1);
    if (!page) throw new Error(`its page ${number} is damaged`);
    const comments = this.#commentsOn(page);
    if (api.FPDFPage_Flatten(page, 0) === FLATTENED) {
      api.FPDF_ClosePage(page);
      page = api.FPDF_LoadPage(this.#handle, number - 1);
    }
    const result = work(new Page(api, page, comments));
    api.FPDF_ClosePage(page);
    return result;
  }

  /** Those that a reader has stuck on. */
  #commentsOn(page: number): string[] {
    const api = this.#api;
    return Array.from({ length: api.FPDFPage_GetAnnotCount(page) }, (_note, at) => {
      const note = api.FPDFPage_GetAnnot(page, at);
      const isComment = !NOT_COMMENTS.includes(api.FPDFAnnot_GetSubtype(note));
      const length = isComment ? api.FPDFAnnot_GetStringValue(note, 'Contents', api.out, OUT_BYTES) : 0;
      api.FPDFPage_CloseAnnot(note);
      return length > 2 && length <= OUT_BYTES ? api.pdfium.UTF16ToString(api.out) : '';
    }).filter(Boolean);
  }

  /** In the order in which they are met on the pages. */
  bookmarks(): Bookmark[] {
    const [api, handle] = [this.#api, this.#handle];
    const found: Bookmark[] = [];
    // A damaged outline can run in a circle.
    const seen = new Set([0]);
    const visit = (parent: number, above: string[]): void => {
      if (above.length === MAX_OUTLINE_DEPTH) return;
      let mark = api.FPDFBookmark_GetFirstChild(handle, parent);
      for (; !seen.has(mark); mark = api.FPDFBookmark_GetNextSibling(handle, mark)) {
        seen.add(mark);
        const length = api.FPDFBookmark_GetTitle(mark, api.out, OUT_BYTES);
        const title = length > OUT_BYTES ? '' : api.pdfium.UTF16ToString(api.out);
        const titles = [...above, title.trim()];
        const place = this.#placeOf(api.FPDFBookmark_GetDest(handle, mark));
        if (place) found.push({ ...place, titles });
        visit(mark, titles);
      }
    };
    visit(0, []);
    return found.sort((a, b) => a.page - b.page || b.top - a.top);
  }

  #placeOf(destination: number): Omit<Bookmark, 'titles'> | undefined {
    const api = this.#api;
    const page = destination ? api.FPDFDest_GetDestPageIndex(this.#handle, destination) + 1 : 0;
    if (page === 0) return undefined;
    const view = api.FPDFDest_GetView(destination, api.out, api.out + 4);
    // Which of the view's numbers is its top, for the views XYZ and FitH.
    const topAt = { 1: api.out + 8, 3: api.out + 4 }[view];
    return { page, top: (topAt && api.floatAt(topAt)) || Number.MAX_VALUE };
  }
}
