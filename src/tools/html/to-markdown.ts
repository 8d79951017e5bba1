import { Readability } from '@mozilla/readability';
import { runWithin } from '../../host/time-limit.ts';
import { oneLine } from '../../util/index.ts';
import { allIn, parsePage } from './dom.ts';
import { renderMarkdown } from './render.ts';
import { removeFurniture, textLength, tidy } from './tidy.ts';
import { htmlToText } from './to-text.ts';

const TIME_LIMIT_MS = 8000;
/** A page with more is not searched for its article, and one with more than the second is not parsed at all. */
const [MAX_ARTICLE_TAGS, MAX_TAGS] = [20_000, 300_000];
/** An article with less of the page's text is more likely one part of a reference, or one post of a thread. */
const MIN_ARTICLE_SHARE = 0.6;

/**
 * The readable part of a page. One that is too large or too tangled for that is given as plain text. With `isWhole`
 * it is not narrowed to its article, which can drop text and changes the levels of headings.
 */
export function htmlToMarkdown(html: string, url: string, { isWhole = false } = {}): string {
  const tags = html.split('<', MAX_TAGS + 1).length;
  try {
    if (tags <= MAX_TAGS)
      return runWithin(TIME_LIMIT_MS, () => convert(html, url, !isWhole && tags <= MAX_ARTICLE_TAGS));
  } catch {
    // Out of time or of stack. The text is still worth having.
  }
  return htmlToText(html);
}

function convert(html: string, url: string, seeksArticle: boolean): string {
  const { body } = parsePage(html.replace(/\r\n?/g, '\n'));
  const title = oneLine(allIn(body, 'title').find((element) => !element.closest('svg'))?.textContent ?? '');
  tidy(body, url);
  removeFurniture(body);
  const main = body.querySelector('main, [role=main]');
  const whole = main && textLength(main) > 0 ? main : body;
  const markdown = renderMarkdown((seeksArticle && articleIn(whole)) || whole);
  return title && !markdown.startsWith('# ') ? `# ${title}\n\n${markdown}`.trim() : markdown;
}

/** Readability is made for news, and drops the short notes of documentation. So it is kept from pages with code blocks. */
function articleIn(whole: Element): Element | undefined {
  if (whole.querySelector('pre')) return undefined;
  const reader = new Readability(parsePage(whole.innerHTML), { serializer: (node) => node as Element });
  const article = reader.parse()?.content;
  if (!article || textLength(article) < textLength(whole) * MIN_ARTICLE_SHARE) return undefined;
  const keepsAll = (selector: string): boolean => allIn(article, selector).length >= allIn(whole, selector).length;
  return ['code', 'th', 'h1, h2, h3, h4'].every(keepsAll) ? article : undefined;
}
