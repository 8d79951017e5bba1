export interface UnicodeForm {
  encoding: 'utf-8' | 'utf-16le' | 'utf-16be';
  bomLength: number;
}

/** The encoding that a byte-order mark declares, or that UTF-16's pattern of zero bytes gives away. */
export function sniffUnicode(bytes: Uint8Array): UnicodeForm | undefined {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return { encoding: 'utf-8', bomLength: 3 };
  if (bytes.length % 2 === 1) return undefined;
  if (first === 0xff && second === 0xfe) return { encoding: 'utf-16le', bomLength: 2 };
  if (first === 0xfe && second === 0xff) return { encoding: 'utf-16be', bomLength: 2 };

  const pairs = Math.min(bytes.length / 2, 512);
  // Nearly every file has no zero byte, which is far quicker to learn than to count.
  if (!bytes.subarray(0, pairs * 2).includes(0)) return undefined;
  const isPlain = (byte = 0): boolean => (byte >= 0x20 && byte < 0x7f) || (byte >= 9 && byte <= 13);
  let little = 0;
  let big = 0;
  for (let at = 0; at < pairs * 2; at += 2) {
    if (bytes[at + 1] === 0 && isPlain(bytes[at])) little += 1;
    if (bytes[at] === 0 && isPlain(bytes[at + 1])) big += 1;
  }
  if (pairs < 2 || Math.max(little, big) < pairs * 0.7) return undefined;
  return { encoding: little > big ? 'utf-16le' : 'utf-16be', bomLength: 0 };
}

/** The text of something a person saved: UTF-8 or UTF-16, without its byte-order mark. */
export function decodeSaved(bytes: Uint8Array): string {
  const form = sniffUnicode(bytes);
  return form
    ? new TextDecoder(form.encoding).decode(bytes)
    : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}
