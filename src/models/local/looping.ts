const PROBE_CHARS = 40;
const MIN_ROUNDS = 5;
const MIN_CHARS = 400;

/** Whether a text ends in the same passage over and over. A small model that does so never stops by itself. */
export function isLooping(text: string): boolean {
  const last = text.length - PROBE_CHARS;
  const before = last > 0 ? text.lastIndexOf(text.slice(last), last - 1) : -1;
  const period = last - before;
  const span = Math.max(MIN_CHARS, period * MIN_ROUNDS);
  return before !== -1 && text.length >= span && text.slice(-span, -period) === text.slice(period - span);
}
