import { posix } from 'node:path';
import type { Context } from '../../core/extension.ts';
import { decodeText } from '../../tools/files/encoding.ts';
import { type Chunk, chunksOf } from './chunks.ts';

export type Format = 'markdown' | 'text' | 'html' | 'pdf';

const ENDINGS: [Format, RegExp][] = [
  ['markdown', /\.(?:md|mdx|markdown)$/i],
  ['text', /\.(?:txt|text|rst|adoc)$|\/README$/i],
  ['html', /\.(?:html?|xhtml)$/i],
  ['pdf', /\.pdf$/i],
];

/** `undefined` for a file that is only ingested when it is named, as text. */
export const formatOf = (path: string): Format | undefined => ENDINGS.find(([, ending]) => ending.test(path))?.[0];

export const maxBytesOf = (format: Format): number => (format === 'pdf' ? 50 : 10) * 1024 ** 2;

/** Rejects with the reason why there are none. */
export async function chunksIn(bytes: Uint8Array, path: string, format: Format, _context: Context): Promise<Chunk[]> {
  const name = posix.basename(path);
  if (format === 'pdf') throw new Error('PDF is not read yet');
  const text = (await decodeText(bytes))?.text.toWellFormed().replaceAll('\0', ' ');
  if (text === undefined) throw new Error('it is binary');
  const readable =
    format === 'html'
      ? (await import('../../tools/html/to-markdown.ts')).htmlToMarkdown(text, `file://${encodeURI(path)}`)
      : text;
  const chunks = chunksOf(readable, name, { isMarkdown: format !== 'text' });
  if (chunks.length === 0) throw new Error('it has no text');
  return chunks;
}
