import { decodeText, htmlToMarkdown, looksBinary, readPdf } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { formatBytes, messageOf, oneLine, sniffUnicode } from '../../../util/index.ts';
import type { Download } from './download.ts';

const HEAD_BYTES = 4096;
const DECLARED_CHARSET = /<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?([\w:.-]+)/i;
const BINARY_TYPE = /^(?:audio|font)\/|^application\/(?:pdf|zip|gzip|wasm)$/;

const mediaTypeOf = ({ contentType }: Download): string => oneLine(contentType.split(';')[0] ?? '', 80).toLowerCase();

/** HTML as markdown, and other text as it is. Throws for what is not text. */
export async function readableText(download: Download): Promise<string> {
  const { bytes, url } = download;
  const type = mediaTypeOf(download);
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  const isHtml = type ? /^(?:text\/html|application\/xhtml\+xml)$/.test(type) : /<(?:!doctype html|html)\b/i.test(head);
  const isMarkup = isHtml || type.endsWith('xml');
  const text = BINARY_TYPE.test(type)
    ? undefined
    : await decode(download, isMarkup ? DECLARED_CHARSET.exec(head)?.[1] : undefined);
  if (text === undefined)
    throw new Error(
      `${url.href} is not text (${type || 'no type'}, ${formatBytes(bytes.length)}). Pass save_to to keep it as a file.`,
    );
  const readable = isHtml ? await htmlToMarkdown(text, url.href) : text;
  return readable.toWellFormed();
}

export async function pdfText({ bytes, url }: Download, context: Context, signal: AbortSignal): Promise<string> {
  const { pages, pageCount } = await readPdf(bytes, context, signal).catch((error: unknown) => {
    throw new Error(`${url.href} was not read: ${messageOf(error)}. Pass save_to to keep it as a file.`);
  });
  const texts = pages.map(({ number, lines }) =>
    [`[Page ${number} of ${pageCount}]`, ...lines.map(({ text }) => text)].join('\n'),
  );
  return ['[The text of a PDF. To see its figures or scans, pass save_to and Read the file.]', ...texts].join('\n');
}

/** As browsers do: by a byte-order mark, then the header, then the page's own word, then a guess. */
async function decode({ bytes, contentType }: Download, declared: string | undefined): Promise<string | undefined> {
  const inHeader = encodingNamed(/charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1]);
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  const encoding = inHeader ?? encodingNamed(declared)?.replace(/^utf-16.*/, 'utf-8');
  if (!encoding || sniffUnicode(bytes)?.bomLength) return (await decodeText(bytes))?.text;
  if (!encoding.startsWith('utf-16') && looksBinary(bytes)) return undefined;
  // Some releases of Node read this one as Latin-1, which has no curly quotes and no euro.
  if (encoding === 'windows-1252') return (await import('iconv-lite')).default.decode(bytes, encoding);
  return new TextDecoder(encoding).decode(bytes);
}

function encodingNamed(label: string | undefined): string | undefined {
  try {
    return label ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}
