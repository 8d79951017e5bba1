import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Content, ImagePart } from '../../../service/client.ts';

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MARKER = /\[image #(\d+)\]/g;

/** For text from another run, whose images are gone and whose numbers would name this run's. */
export const withoutImages = (text: string): string => text.replace(MARKER, '[missing image]');

/** The images that a draft refers to. Each stands in the text as a marker, and goes when its marker is deleted. */
export class Images {
  readonly #parts: Promise<ImagePart | undefined>[] = [];

  /** Gives the marker at once, so that typing can go on while the image is scaled. */
  add(part: Promise<ImagePart | undefined>): string {
    return `[image #${this.#parts.push(part)}] `;
  }

  async namedIn(text: string): Promise<Content[]> {
    const numbers = new Set(Array.from(text.matchAll(MARKER), ([, number]) => Number(number)));
    return (await Promise.all(Array.from(numbers, (number) => this.#parts[number - 1]))).filter(
      (part) => part !== undefined,
    );
  }
}

/** The image file that a paste names. Dropping a file on a terminal pastes its path, quoted, escaped or as a URL. */
export function imagePathIn(pasted: string, cwd: string): string | undefined {
  const text = pasted.trim().replace(/^(['"])(.*)\1$/, '$2');
  if (!/^[^\n]+\.(?:png|jpe?g|gif|webp)$/i.test(text)) return undefined;
  try {
    const spellings = text.startsWith('file://')
      ? [fileURLToPath(text.replace(/^file:\/\/[^/]*/, 'file://'))]
      : [text, text.replace(/\\(.)/g, '$1')];
    return spellings
      .map((path) =>
        resolve(
          cwd,
          path.replace(/^~(?=\/)/, () => process.env.HOME ?? '~'),
        ),
      )
      .find((path) => {
        const stats = statSync(path, { throwIfNoEntry: false });
        return stats?.isFile() && stats.size <= MAX_FILE_BYTES;
      });
  } catch {
    return undefined;
  }
}
