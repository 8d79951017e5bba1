// What a command's shell writes to standard error, in records that end with a NUL. A confined one may write anything.
import type { SyntaxNode } from 'unbash';
import { type Definitions, type Origin, readList } from './state/definitions.ts';

const MAX_BYTES = 4 * 1024 * 1024;
const [BEFORE, AFTER, LISTED, FOLDER] = ['<', '>', '.', '@'];
const DEFINES = /^(?:export|unset|source|\.|eval|declare|typeset|readonly|read|let|builtin)$|[$`]/;

/** Listing the definitions costs a few milliseconds, which most lines can be spared. */
export const mayDefine = (nodes: readonly SyntaxNode[]): boolean =>
  nodes.length === 0 ||
  nodes.some(
    (node) => node.type === 'Function' || (node.type === 'Command' && (!node.name || DEFINES.test(node.name.value))),
  );

/**
 * The command's two streams are joined, which keeps their order and frees standard error for the report. With `list`,
 * the definitions are listed before and after, so that what the shell was started with is never taken for the command's.
 */
export function reporting(preparation: string, body: string, list: string | undefined): string {
  const listing = (mark: string): string =>
    list ? `{ command printf '\\0${mark}\\0'; ${list}; command printf '${LISTED}\\0'; } >&9; ` : '';
  const start = list ? `{ ${listing(BEFORE)}} 2>/dev/null; ` : '';
  const end = `${listing(AFTER)}command printf '\\0${FOLDER}%s\\0' "$PWD" >&9`;
  return `exec 9>&2 2>&1; ${preparation}${start}${body} 9>&-; { set -- $?; set +e; ${end}; exit $1; } 2>/dev/null`;
}

export class Report {
  readonly #chunks: Uint8Array[] = [];
  #size = 0;

  add(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    while (this.#size > MAX_BYTES) this.#size -= this.#chunks.shift()?.length ?? 0;
  }

  read(origin: Origin): {
    records: string[];
    /** What came before the shell's own words. */
    complaint: string;
    /** Absent unless the line ran to its end. */
    folder: string | undefined;
    before: Definitions | undefined;
    after: Definitions | undefined;
  } {
    const [complaint = '', ...records] = Buffer.concat(this.#chunks).toString().split('\0');
    const listAfter = (mark: string): Definitions | undefined => {
      const start = records.indexOf(mark);
      const end = records.indexOf(LISTED, start);
      return start < 0 || end < 0 ? undefined : readList(records.slice(start + 1, end), origin);
    };
    const folder = records.findLast((record) => record.startsWith(FOLDER))?.slice(1);
    return { records, complaint, folder, before: listAfter(BEFORE), after: listAfter(AFTER) };
  }
}
