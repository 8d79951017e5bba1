import type { Pdfium } from './pdfium.ts';
import type { PdfLine } from './run.ts';

/** A step down the page of more than this many times the text's height starts a paragraph. */
const PARAGRAPH_GAP = 1.4;
/** A gap in a line of more than this many times its height sets columns apart. */
const COLUMN_GAP = 1.5;
const [POINTS_A_COLUMN, MAX_COLUMN] = [6, 200];
/** What PDFium puts in place of a hyphen that ends a line, and of the line's end. */
const BROKEN_WORD = 2;
const PICTURE_SIDE = 1400;
const [WITH_NOTES, AS_RGBA, WHITE] = [0x01, 0x10, 0xffffffff];
const [TEXT, IMAGE, FORM] = [1, 3, 5];
/** A smaller image is taken for a logo. One inside a form is measured in the form's own units, so it always counts. */
const MIN_FIGURE_SHARE = 0.04;
/** Rules and underlines have no height, and a few boxes are only a page's furniture. */
const [MIN_SHAPE_HEIGHT, MIN_FIGURE_SHAPES] = [4, 8];

/** One open page of a PDF. */
export class Page {
  readonly #api: Pdfium;
  readonly #handle: number;
  readonly #comments: string[];
  readonly #width: number;
  readonly #height: number;

  constructor(api: Pdfium, handle: number, comments: string[]) {
    this.#comments = comments;
    this.#api = api;
    this.#handle = handle;
    this.#width = api.FPDF_GetPageWidthF(handle);
    this.#height = api.FPDF_GetPageHeightF(handle);
  }

  /** In reading order. An empty line sets paragraphs apart. */
  lines(): PdfLine[] {
    const api = this.#api;
    const characters = api.FPDFText_LoadPage(this.#handle);
    const lines: PdfLine[] = [];
    /** Where the open line starts, and where its last character ends. */
    let [start, end] = [0, 0];
    let open: PdfLine | undefined;
    let above: { y: number; height: number } | undefined;
    for (let at = 0, count = api.FPDFText_CountChars(characters); at < count; at += 1) {
      const code = api.FPDFText_GetUnicode(characters, at);
      const character = code === BROKEN_WORD ? '-' : code < 0x20 ? ' ' : String.fromCodePoint(code);
      if (character !== ' ') {
        api.FPDFText_GetLooseCharBox(characters, at, api.out);
        const [left = 0, top = 0, right = 0, y = 0] = [0, 4, 8, 12].map((offset) => api.floatAt(api.out + offset));
        const height = top - y;
        if (!open) {
          if (above && above.y - y > PARAGRAPH_GAP * Math.max(above.height, height)) lines.push({ text: '', y });
          [above, open, start] = [{ y, height }, { text: '', y }, left];
          lines.push(open);
        } else if (left - end > COLUMN_GAP * height) {
          // A table's cell stays under its heading.
          open.text = `${open.text.trimEnd()}  `.padEnd(
            Math.min(MAX_COLUMN, Math.round((left - start) / POINTS_A_COLUMN)),
          );
        }
        end = right;
      }
      if (open) open.text += character;
      if (code === 0x0a || code === BROKEN_WORD) open = undefined;
    }
    api.FPDFText_ClosePage(characters);
    for (const comment of this.#comments) lines.push({ text: `[Comment: ${comment}]`, y: 0 });
    return lines.map(({ text, y }) => ({ text: text.trimEnd().toWellFormed(), y }));
  }

  /** Whether it shows what its text does not tell: a scan, a photograph, a chart or a ruled table. */
  hasFigure(hasText: boolean): boolean {
    const api = this.#api;
    let shapes = 0;
    const isFigure = (object: number, isInForm = false): boolean => {
      const type = api.FPDFPageObj_GetType(object);
      if (type === FORM)
        return someOf(api.FPDFFormObj_CountObjects(object), (at) =>
          isFigure(api.FPDFFormObj_GetObject(object, at), true),
        );
      if (!hasText) return true;
      if (type === TEXT) return false;
      const { width, height } = this.#sizeOf(object);
      if (type === IMAGE) return isInForm || width * height >= MIN_FIGURE_SHARE * this.#width * this.#height;
      return height >= MIN_SHAPE_HEIGHT && ++shapes >= MIN_FIGURE_SHAPES;
    };
    return someOf(api.FPDFPage_CountObjects(this.#handle), (at) => isFigure(api.FPDFPage_GetObject(this.#handle, at)));
  }

  #sizeOf(object: number): { width: number; height: number } {
    const { FPDFPageObj_GetBounds, out, floatAt } = this.#api;
    FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12);
    return { width: floatAt(out + 8) - floatAt(out), height: floatAt(out + 12) - floatAt(out + 4) };
  }

  png(): Buffer {
    const api = this.#api;
    const scale = PICTURE_SIDE / Math.max(this.#width, this.#height);
    const [width, height] = [Math.ceil(this.#width * scale), Math.ceil(this.#height * scale)];
    const bitmap = api.FPDFBitmap_Create(width, height, 1);
    api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    api.FPDF_RenderPageBitmap(bitmap, this.#handle, 0, 0, width, height, 0, WITH_NOTES | AS_RGBA);
    const length = api.EPDF_PNG_EncodeRGBA(api.FPDFBitmap_GetBuffer(bitmap), width, height, width * 4, 6, api.out);
    api.FPDFBitmap_Destroy(bitmap);
    return Buffer.from(api.bytesAt(api.bytesAt(api.out, 4).readUInt32LE(), length));
  }
}

const someOf = (length: number, fits: (at: number) => boolean): boolean =>
  Array.from({ length }).some((_item, at) => fits(at));
