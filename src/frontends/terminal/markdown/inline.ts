import type { Theme } from '../look/theme.ts';

const MAY_HAVE_MARKUP = /[*_`~[\\<]/;

let markup: typeof import('./inline-markup.ts') | undefined;

/** The parser would hold up the first screen, so it is loaded when there is about to be something to parse. */
export async function loadMarkdown(): Promise<void> {
  markup ??= await import('./inline-markup.ts');
}

export function inline(text: string, theme: Theme): string {
  return markup && MAY_HAVE_MARKUP.test(text) ? markup.paintMarkup(text, theme) : text;
}
