import { isUtf8 } from 'node:buffer';
import { decodeText } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { hostPath } from '../../../util/index.ts';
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
export async function chunksIn(bytes: Uint8Array, path: string, format: Format, context: Context): Promise<Chunk[]> {
  const name = hostPath.basename(path);
  // Passages go to the models that embed and enrich them.
  await context.secrets.readFiles();
  if (format === 'pdf') return (await import('./pdf.ts')).pdfChunks(bytes, name, context);
  const declared = format === 'html' ? await asDeclared(Buffer.from(bytes)) : undefined;
  const text = (declared ?? (await decodeText(bytes))?.text)?.toWellFormed().replaceAll('\0', ' ');
  if (text === undefined) throw new Error('it is binary');
  const readable = format === 'html' ? await markdownOf(text) : text;
  const chunks = chunksOf(context.secrets.maskFile(path, readable).text, name, { isMarkdown: format !== 'text' });
  if (chunks.length === 0) throw new Error('it has no text');
  return chunks;
}

/** A page's own word beats a guess, unless it has been saved again as UTF-8. */
async function asDeclared(bytes: Buffer): Promise<string | undefined> {
  const label = /<meta\s[^>]*?charset\s*=\s*["']?([\w-]+)/i.exec(bytes.toString('latin1', 0, 4096))?.[1];
  // Pages that claim these are often in something else.
  if (!label || /^(?:utf|iso-8859-1$|latin1|(?:us-)?ascii)/i.test(label) || isUtf8(bytes)) return undefined;
  const { default: iconv } = await import('iconv-lite');
  return iconv.encodingExists(label) ? iconv.decode(bytes, label) : undefined;
}

async function markdownOf(html: string): Promise<string> {
  const { htmlToMarkdown } = await import('../../../plugin/files.ts');
  // Links to other files keep only their words, or every passage would match a search for a folder's name.
  return (await htmlToMarkdown(html, 'file:///', { isWhole: true })).replace(/!?\[([^[\]]*)\]\(file:[^()]*\)/g, '$1');
}
