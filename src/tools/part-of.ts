import { characterStart } from './fit-output.ts';

/** As much of a text from `offset` as fits, ending with a whole line where it can, and saying how to get the rest. */
export function partOf(text: string, offset: number, maxBytes: number): string {
  if (offset > 0 && offset >= text.length) throw new Error(`The offset is past the end, which is at ${text.length}.`);
  const bytes = Buffer.from(text.slice(offset, offset + maxBytes + 1));
  if (bytes.length <= maxBytes) return bytes.toString();
  const lineEnd = bytes.lastIndexOf('\n', maxBytes - 1) + 1;
  const part = bytes.toString('utf8', 0, lineEnd > maxBytes / 2 ? lineEnd : characterStart(bytes, maxBytes));
  return `${part}\n[${text.length} characters in all. Continue with offset ${offset + part.length}.]`;
}
