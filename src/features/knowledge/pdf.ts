// A PDF is parsed in a process of its own, which can be stopped, has bounded memory, and may not evaluate code.
import type { Context } from '../../core/extension.ts';
import { tryParseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import { withShippedFile } from '../../host/shipped.ts';
import { type Chunk, chunksOf } from './chunks.ts';

const TIME_LIMIT_MS = 120_000;
const MAX_HEAP_MB = 1024;
const MAX_TEXT_BYTES = 20 * 1024 ** 2;

/** As much of a page as lies under one bookmark. */
export interface PdfPart {
  page: number;
  heading: string;
  text: string;
}

export type PdfText = { parts: PdfPart[] } | { fault: string };

/** Rejects with the reason why there are none. */
export async function pdfChunks(bytes: Uint8Array, name: string, context: Context): Promise<Chunk[]> {
  const read = await withShippedFile('pdf-reader.cjs', (reader) => readPdf(reader, bytes, context));
  if ('fault' in read) throw new Error(read.fault);
  const chunks = read.parts.flatMap(({ page, heading, text }) =>
    chunksOf(
      context.secrets
        .mask(text)
        .toWellFormed()
        .replaceAll('\0', ' ')
        .replace(/\n{3,}/g, '\n\n'),
      oneLine(heading.toWellFormed(), 400) || name,
      { isMarkdown: false },
    ).map((chunk) => ({ ...chunk, first: page, last: page })),
  );
  if (chunks.length === 0) throw new Error('it has no text that can be read, and may be scanned images');
  return chunks;
}

async function readPdf(reader: string, bytes: Uint8Array, { local, signal }: Context): Promise<PdfText> {
  const output: Uint8Array[] = [];
  let size = 0;
  const child = await local.spawn({
    argv: [process.execPath, '--disallow-code-generation-from-strings', `--max-old-space-size=${MAX_HEAP_MB}`, reader],
    cwd: '/',
    keepsInput: true,
    timeoutMs: TIME_LIMIT_MS,
    signal,
    onOutput(chunk, stream) {
      if (stream !== 'stdout') return;
      size += chunk.length;
      if (size <= MAX_TEXT_BYTES) output.push(chunk);
    },
  });
  child.write(bytes);
  child.endInput();
  const { stoppedBy } = await child.exited;
  if (stoppedBy === 'timeout') return { fault: `reading it took over ${TIME_LIMIT_MS / 1000} seconds` };
  if (size > MAX_TEXT_BYTES) return { fault: 'it has too much text' };
  return (
    (tryParseJson(Buffer.concat(output).toString()) as PdfText | undefined) ?? { fault: 'the PDF reader crashed on it' }
  );
}
