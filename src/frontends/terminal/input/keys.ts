import { decodePrintableKey, type KeyId, matchesKey } from '@earendil-works/pi-tui/dist/keys.js';
import { sanitize } from '../../../util/index.ts';

/** Arrives in place of a paste that is over the limit for any message. No keyboard sends it. */
export const OVERSIZED_PASTE = '\x1b[200;1~';

export function isKey(data: string, ...keys: KeyId[]): boolean {
  return keys.some((key) => matchesKey(data, key));
}

/** The text that a key types, in the kitty protocol or plain. */
export function typedBy(data: string): string | undefined {
  return decodePrintableKey(data) ?? (/^[^\x00-\x1f\x7f-\x9f]+$/.test(data) ? data : undefined);
}

export function pastedBy(data: string): string | undefined {
  // tmux can spell a paste's tabs and line breaks as the keys Ctrl+I, Ctrl+J and Ctrl+M.
  return /^\x1b\[200~(.*)\x1b\[201~$/s
    .exec(data)?.[1]
    ?.replace(/\x1b\[(105|106|109);5u/g, (_key, code: string) => String.fromCharCode(Number(code) - 96));
}

/** How far a key moves a selection in a list. */
export function stepOf(data: string): number | undefined {
  if (isKey(data, 'up', 'ctrl+p')) return -1;
  return isKey(data, 'down', 'ctrl+n') ? 1 : undefined;
}

/** Where that step leads in a list that wraps round. `from` is -1 when nothing is selected. */
export function stepped(from: number, step: number, count: number): number {
  return from < 0 && step < 0 ? count - 1 : (from + step + count) % count;
}

/** Input without the characters that a terminal would obey if they were echoed, whether typed, encoded or pasted. */
export function safeInput(data: string): string {
  const pasted = pastedBy(data);
  if (pasted !== undefined) return `\x1b[200~${sanitize(pasted.replace(/\r\n?/g, '\n'))}\x1b[201~`;
  const typed = decodePrintableKey(data) ?? data;
  // ASCII's controls are keys.
  if (/[\x00-\x1f\x7f]/.test(typed)) return data;
  const safe = sanitize(typed);
  return safe === typed ? data : safe;
}
