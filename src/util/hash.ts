import { createHash } from 'node:crypto';

/** Names content by 128 bits of its SHA-256. */
export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}
