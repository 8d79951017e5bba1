import type { MaskedFile } from '../core/secrets.ts';
import { isSecretFile } from './file-names.ts';
import { MASK, MASK_LOOKALIKE, type Masks } from './masks.ts';
import { joined, replaced, type Span } from './spans.ts';

export interface FileMasker {
  masks: Masks;
  /** The secrets in this text of the file, in order. */
  find(text: string): Span[];
  maskOf(value: string, span: Span): string;
}

/** A file as the model sees it, and the way back from a changed form of that to real text. */
export function maskedFile(path: string, original: string, { masks, find, maskOf }: FileMasker): MaskedFile {
  const values = new Map<string, string>();
  const hide = (spans: readonly Span[]): string =>
    replaced(original, spans, (value, span) => {
      const mask = maskOf(value, span);
      values.set(mask, value);
      return mask;
    });
  const secrets = find(original);
  let text = hide(secrets);
  // A file may hold both a secret and, as plain text, its mask. That gets a mask of its own, or it would become the secret.
  const twins = [...(values.size > 0 ? original.matchAll(MASK) : [])].filter(([mask]) => values.has(mask));
  if (twins.length > 0)
    text = hide(
      joined([
        ...secrets,
        ...twins.map(({ 0: mask, index }) => ({ start: index, end: index + mask.length, name: 'mask' })),
      ]),
    );

  const isMask = (candidate: string): boolean => values.has(candidate);

  function restore(edited: string, label: string): string {
    if (values.size === 0 && !edited.includes('secret')) return edited;
    const places: Span[] = [];
    let growth = 0;
    const real = edited.replace(MASK, (mask, index: number) => {
      const value = values.get(mask);
      if (value === undefined) return mask;
      if (!values.has(value)) places.push({ start: index + growth, end: index + growth + value.length, name: mask });
      growth += value.length - mask.length;
      return value;
    });

    const isNew = (mask: string): boolean => !original.includes(mask.slice(1, -1));
    const foreign = masks.in(real).find((mask) => !isMask(mask) && isNew(mask));
    if (foreign)
      throw new Error(
        `${foreign} stands for a secret that ${label} does not hold, so nothing was written. Have the code read it from where it is kept, or copy it with a command that does not print it, such as grep '^NAME=' .env >> other.env.`,
      );
    const replacesSecret = isSecretFile(path) || new Set(edited.match(MASK)?.filter(isMask)).size < values.size;
    const miscopied =
      real.match(/\b[\da-f]{12}\b/g)?.find((digits) => isMask(`[secret:${digits}]`) && !original.includes(digits)) ??
      (replacesSecret ? real.match(MASK_LOOKALIKE)?.find(isNew) : undefined);
    if (miscopied)
      throw new Error(
        `${miscopied} would be written to ${label} as it is, in a secret's place, so nothing was written. Read the file again, and copy each mask exactly, with its brackets.`,
      );
    const exposed = firstUncovered(places, places.length > 0 ? find(real) : []);
    if (exposed)
      throw new Error(
        `${exposed.name} would no longer be masked in that place, so nothing was written. Keep it with its name, or ask for its value with RevealSecret.`,
      );
    return real;
  }
  return { text, isMask, restore };
}

/** Both lists are in order. */
function firstUncovered(places: readonly Span[], covers: readonly Span[]): Span | undefined {
  let at = 0;
  return places.find(({ start, end }) => {
    while ((covers[at]?.end ?? end) < end) at += 1;
    return (covers[at]?.start ?? end) > start;
  });
}
