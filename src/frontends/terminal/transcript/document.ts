import { sanitize } from '../../../util/index.ts';
import { breakAtEdge } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import { type Block, linesOf, type Scrollback } from './scrollback.ts';

/** Every row of a transcript. Finished blocks are drawn once, so a frame costs only what is still changing. */
export class TranscriptDocument {
  readonly #transcript: Scrollback;
  readonly #look: Look;
  #basis: { blocks?: Block[]; width?: number; revision?: number } = {};
  #rows: string[] = [];
  #settled = { blocks: 0, rows: 0 };
  /** The indexes of rows that the edge of the screen parts from the next. */
  #broken: number[] = [];

  constructor(transcript: Scrollback, look: Look) {
    this.#transcript = transcript;
    this.#look = look;
  }

  render(width: number): readonly string[] {
    const { blocks } = this.#transcript;
    const { revision } = this.#look;
    if (blocks !== this.#basis.blocks || width !== this.#basis.width || revision !== this.#basis.revision) {
      [this.#basis, this.#rows, this.#broken, this.#settled] = [
        { blocks, width, revision },
        [],
        [],
        { blocks: 0, rows: 0 },
      ];
    }
    const rows = this.#rows;
    rows.length = this.#settled.rows;
    let next = this.#settled.blocks;
    for (let block = blocks[next]; block?.isDone; block = blocks[++next]) {
      for (const line of linesOf(block, width, this.#look)) {
        for (const [at, row] of breakAtEdge(line, width).entries()) {
          if (at > 0) this.#broken.push(rows.length - 1);
          rows.push(row);
        }
      }
    }
    this.#settled = { blocks: next, rows: rows.length };
    for (const row of this.#transcript.live(width, Infinity, this.#look, next)) rows.push(row);
    return rows;
  }

  /** Joins the selected rows that are one line of code, so that what is copied equals the source. */
  withoutForcedBreaks(selection: string): string {
    const rowAt = (index: number): string => sanitize(this.#rows[index] ?? '');
    const seams = this.#broken.map((index) => ({ above: rowAt(index), below: rowAt(index + 1) }));
    const lines = selection.split('\n');
    const jointAfter = (line: string, next: string | undefined): string => {
      if (next === undefined) return '';
      const seam =
        line && next && seams.find(({ above, below }) => above.trimEnd().endsWith(line) && below.startsWith(next));
      return seam ? seam.above.slice(seam.above.trimEnd().length) : '\n';
    };
    return lines.map((line, at) => line + jointAfter(line, lines[at + 1])).join('');
  }
}
