import { allIn } from './dom.ts';

/** The libraries recurse, and some of their work grows with the cube of the depth. */
const MAX_DEPTH = 64;
const UNREAD =
  'script, style, template, noscript, svg, canvas, iframe, object, select, link, meta, base, title, [hidden]:not([role=tabpanel])';
const FURNITURE = 'nav, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [role=search]';
const CONTENT = 'main, article, [role=main]';
const LANGUAGE = /(?:^|\s)(?:language|lang|highlight-source|highlight)-([\w+#-]+)/;

/** Leaves what a reader would read, with code as plain text and with links that work from anywhere. */
export function tidy(body: Element, url: string): void {
  normalise(body, 0);
  const base = absolute(body.querySelector('base[href]')?.getAttribute('href') ?? '', url) ?? url;
  for (const element of allIn(body, UNREAD)) element.remove();
  for (const block of allIn(body, 'pre')) flattenCode(block);
  for (const [selector, attribute] of [
    ['a[href]', 'href'],
    ['img[src]', 'src'],
  ] as const) {
    for (const element of allIn(body, selector)) {
      const target = absolute(element.getAttribute(attribute) ?? '', base);
      if (target) element.setAttribute(attribute, target);
      else element.removeAttribute(attribute);
    }
  }
}

/** Takes away menus and footers, unless the page has nothing else. */
export function removeFurniture(body: Element): void {
  const pieces = allIn(body, FURNITURE)
    .filter((piece) => !piece.parentElement?.closest(FURNITURE) && !piece.querySelector(CONTENT))
    .filter((piece) => piece.localName === 'nav' || !piece.closest(CONTENT));
  const length = pieces.reduce((sum, piece) => sum + textLength(piece), 0);
  if (length < textLength(body)) for (const piece of pieces) piece.remove();
}

export const textLength = (element: Element): number => element.textContent.replace(/\s+/g, '').length;

/** linkedom keeps the case of attributes' names, and any depth. */
function normalise(element: Element, depth: number): void {
  for (const name of element.getAttributeNames())
    if (/[A-Z]/.test(name)) element.setAttribute(name.toLowerCase(), element.getAttribute(name) ?? '');
  if (depth < MAX_DEPTH) for (const child of element.children) normalise(child, depth + 1);
  else {
    for (const unread of allIn(element, UNREAD)) unread.remove();
    for (const block of allIn(element, 'p, div, li, td')) block.append(' ');
    flatten(element);
  }
}

function flattenCode(block: Element): void {
  const holders = [block.querySelector('code'), block, block.parentElement, block.parentElement?.parentElement];
  const language = holders
    .map((holder) => holder?.getAttribute('data-language') ?? LANGUAGE.exec(holder?.getAttribute('class') ?? '')?.[1])
    .find(Boolean);
  if (language) block.setAttribute('data-language', language);
  for (const extra of allIn(block, 'button, .linenos, .lineno')) extra.remove();
  for (const lineBreak of allIn(block, 'br')) lineBreak.replaceWith('\n');
  for (const line of allIn(block, 'div').reverse()) if (!line.textContent.endsWith('\n')) line.append('\n');
  // Such as the same example in two dialects, of which a script shows one.
  for (const next of allIn(block, 'code + code')) if (next.previousSibling?.nodeName === 'CODE') next.before('\n');
  flatten(block);
}

function flatten(element: Element): void {
  const text = element.textContent;
  element.textContent = text;
}

/** `undefined` for scripts and inline data, which are of no use to a reader and can be huge. */
function absolute(reference: string, base: string): string | undefined {
  const url = URL.canParse(reference, base) ? new URL(reference, base) : undefined;
  return url && !['javascript:', 'data:', 'blob:'].includes(url.protocol) ? url.href : undefined;
}
