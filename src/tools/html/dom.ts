/// <reference lib="dom" />
import { parseHTML } from 'linkedom';

/** linkedom does not supply a missing `<html>` or `<body>` as a browser would, so every page is given the same ones. */
export function parsePage(html: string): Document {
  const content = html.replace(/<(?:!doctype|\?xml|\/?(?:html|head|body))(?=[\s>])[^>]*>/gi, '');
  return parseHTML(`<html><head></head><body>${content}</body></html>`).document;
}

export const allIn = (root: Element, selector: string): Element[] => [...root.querySelectorAll(selector)];
