// What the model can do to a page. Each failure says what to do next.
import { stripVTControlCharacters } from 'node:util';
import type { Locator, Page } from 'playwright-core';
import { fitImage } from '../../../plugin/files.ts';
import type { Content } from '../../../plugin/index.ts';
import { messageOf, oneLine, sleep, within } from '../../../util/index.ts';
import type { Activity } from './activity.ts';
import type { Input } from './input.ts';
import type { BrowserNetwork } from './network/network.ts';
import { tabOf } from './snapshot.ts';

/** How long an element has to become visible, enabled and still. */
const ELEMENT_LIMIT_MS = 5000;
const TEXT_LIMIT_MS = 15_000;
/** A server that the same reply has started may need a moment. */
const SERVER_START_MS = 3000;
const RETRY_MS = 250;
/** Beyond this, a screenshot is scaled until it can't be read. */
const MAX_PAGE_HEIGHT = 4000;

export async function navigate(
  page: Page,
  url: URL,
  activity: Activity,
  network: BrowserNetwork,
  signal: AbortSignal,
): Promise<void> {
  const deadline = Date.now() + SERVER_START_MS;
  for (;;) {
    activity.clear();
    const code = await load(page, url, signal);
    // The sandbox's proxy refuses with a page of its own.
    const fault = network.faultAt(code ? url : new URL(page.url()));
    if (!code && fault !== 'blocked') return;
    if (code !== 'net::ERR_CONNECTION_REFUSED' && fault !== 'notListening')
      throw new Error(`Could not open ${url.href}${code && !fault ? ` (${code})` : ''}.`);
    if (Date.now() > deadline) {
      activity.clear();
      throw new Error(`Nothing is listening at ${url.host}. Start the server in the background, or read its output.`);
    }
    await sleep(RETRY_MS, signal);
  }
}

/** Gives Chrome's code for a failure of the network. */
async function load(page: Page, url: URL, signal: AbortSignal): Promise<string | undefined> {
  const options = { waitUntil: 'domcontentloaded', timeout: 0, signal } as const;
  const errorPage = page.waitForEvent('domcontentloaded', { timeout: 0 }).catch(() => {});
  try {
    // Going to the same address would only scroll, if it has a fragment.
    await (url.hash && page.url() === url.href ? page.reload(options) : page.goto(url.href, options));
    return undefined;
  } catch (error) {
    const [code] = /net::\w+/.exec(messageOf(error)) ?? [];
    if (!code) throw failure(`Could not open ${url.href}`, error);
    // Chrome's own error page follows, and would cut the next navigation short.
    if (code !== 'net::ERR_ABORTED') await within(ELEMENT_LIMIT_MS, errorPage);
    return code;
  }
}

export function click(page: Page, { ref = '' }: Input, signal: AbortSignal): Promise<void> {
  return withElement(page, ref, 'click', (element) =>
    element.click({ noWaitAfter: true, timeout: ELEMENT_LIMIT_MS, signal }),
  );
}

export function type(page: Page, { ref = '', text = '' }: Input, signal: AbortSignal): Promise<void> {
  const options = { timeout: ELEMENT_LIMIT_MS, signal };
  return withElement(page, ref, 'type in', async (element) => {
    if (await element.and(page.locator('select')).count()) await element.selectOption(text, options);
    else await element.fill(text, options);
  });
}

export async function press(page: Page, { action, ref, key = '' }: Input, signal: AbortSignal): Promise<void> {
  // After typing, the field has the focus, and its ref may be gone.
  if (ref && action === 'press')
    await withElement(page, ref, 'focus', (element) => element.focus({ timeout: ELEMENT_LIMIT_MS, signal }));
  await page.keyboard.press(key).catch((error: unknown) => {
    if (!page.isClosed()) throw failure(`Could not press ${oneLine(key)}`, error);
  });
}

export function waitFor(page: Page, text: string, signal: AbortSignal): Promise<boolean> {
  const shown = page.getByText(text).filter({ visible: true }).first();
  return shown.waitFor({ timeout: TEXT_LIMIT_MS, signal }).then(
    () => true,
    () => false,
  );
}

export async function screenshot(page: Page, { ref, full_page }: Input, signal: AbortSignal): Promise<Content[]> {
  const options = { animations: 'disabled', timeout: 0, signal } as const;
  const clip = { x: 0, y: 0, width: page.viewportSize()?.width ?? 0, height: MAX_PAGE_HEIGHT };
  const bytes = ref
    ? await withElement(page, ref, 'capture', (element) => element.screenshot({ ...options, timeout: TEXT_LIMIT_MS }))
    : await page.screenshot({ ...options, ...(full_page && { fullPage: true, clip }) });
  const { part, size } = await fitImage(bytes);
  const cut = size.includes(`x${MAX_PAGE_HEIGHT}`) ? ' The page goes on below: use a ref to see a part of it.' : '';
  return [{ type: 'text', text: `Screenshot of ${oneLine(page.url())}, ${size}.${cut}` }, part];
}

export const staleRef = (ref: string): Error =>
  new Error(`${ref} is not on the page as it is now. Take a snapshot for fresh refs.`);

async function withElement<T>(
  page: Page,
  ref: string,
  verb: string,
  use: (element: Locator) => Promise<T>,
): Promise<T> {
  const element = page.locator(`aria-ref=${ref.slice(tabOf(ref).length)}`);
  if (!(await element.count().catch(() => 0))) throw staleRef(ref);
  return use(element).catch((error: unknown) => {
    throw failure(`Could not ${verb} ${ref}`, error);
  });
}

/** Playwright's first line, and the last obstacle in its log of tries. */
function failure(lead: string, error: unknown): Error {
  const [first = '', ...log] = stripVTControlCharacters(messageOf(error)).split('\n');
  const obstacle = log.findLast((line) => /intercepts|is not|did not find|outside of/.test(line));
  return new Error(
    `${lead}: ${oneLine(obstacle?.replace(/^\s*- /, '') ?? first.replace(/^[\w.]+: (?:Error: )?/, ''), 400)}`,
  );
}
