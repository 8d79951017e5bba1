import type { Page } from 'playwright-core';
import { maxResultBytes, partOf } from '../../../plugin/files.ts';
import { type Content, type Context, type ToolOutput, toContent } from '../../../plugin/index.ts';
import { messageOf, oneLine, sleep, unlessAborted, within } from '../../../util/index.ts';
import { click, navigate, press, screenshot, staleRef, type, waitFor } from './actions.ts';
import { Activity } from './activity.ts';
import type { Input } from './input.ts';
import { type Launched, WINDOW } from './launch.ts';
import { type AriaNode, changesBetween, linesOf, tabOf } from './snapshot.ts';

/** For a whole action, apart from the time that a person takes to answer. */
const ACTION_LIMIT_MS = 40_000;
/** A page has settled once it has made no request for this long. One that keeps at it is not waited for. */
const QUIET_MS = 150;
const SETTLE_LIMIT_MS = 3000;
/** A tab that takes longer over a trifle is stuck. */
const STUCK_MS = 3000;
/** A frame that has not loaded by then is left out. */
const SNAPSHOT_LIMIT_MS = 10_000;
const POLL_MS = 50;
const MAX_PART_BYTES = 8 * 1024;
const MAX_TABS = 8;

/** Goes on across a session's browsers, so that a ref from one never means an element of the next. */
const tabCounter = () => ({ tabCount: 0 });

/** A running Chrome, as the model drives it. The newest tab is the one that it sees. */
export class Browser {
  /** Whether permissions were bypassed when it started, which decided its sandbox and the hosts that it may reach. */
  readonly wasBypassing: boolean;
  readonly #launched: Launched;
  readonly #context: Context;
  readonly #activity: Activity;
  /** Each tab numbers its elements from 1. With these in front, a ref from one never means an element of another. */
  readonly #tabPrefixes = new WeakMap<Page, string>();
  #closing: Promise<void> | undefined;
  #opened: URL | undefined;
  #width = WINDOW.width;
  /** The last snapshot, which the next is compared with. */
  #seen: { url: string; lines: string[] } | undefined;

  constructor(launched: Launched, context: Context) {
    this.#launched = launched;
    this.#context = context;
    this.wasBypassing = context.mode === 'bypassPermissions';
    const { pages } = launched;
    const state = context.once(tabCounter);
    this.#activity = new Activity(pages, (text) => context.secrets.mask(text));
    pages.on('page', (page) => {
      this.#tabPrefixes.set(page, state.tabCount++ === 0 ? '' : `t${state.tabCount}`);
      page.on('crash', () => void this.close().catch(() => {}));
      if (pages.pages().length > MAX_TABS) page.close().catch(() => {});
      else if (pages.pages().length > 1) this.#activity.add('A new tab has opened, and is shown until it closes.');
    });
  }

  get hasEnded(): boolean {
    return this.#closing !== undefined || this.#launched.chrome.hasExited;
  }

  /** Where a reload goes, even once the page has failed or the browser has ended. */
  get lastAddress(): string | undefined {
    const shown = this.#page?.url();
    return shown?.startsWith('http') ? shown : this.#opened?.href;
  }

  get #page(): Page | undefined {
    return this.#launched.pages.pages().at(-1);
  }

  close(): Promise<void> {
    this.#closing ??= this.#launched.close();
    return this.#closing;
  }

  /** With `url`, the action begins by opening it. A failure is told with what the page did, which often explains it. */
  async perform(input: Input, url: URL | undefined, interrupt: AbortSignal): Promise<ToolOutput> {
    const { network } = this.#launched;
    const overdue = new AbortController();
    const signal = AbortSignal.any([interrupt, overdue.signal]);
    let leftMs = ACTION_LIMIT_MS;
    const clock = setInterval(() => {
      if (!network.isAsking) leftMs -= POLL_MS;
      if (leftMs <= 0) overdue.abort();
    }, POLL_MS);
    this.#activity.acceptance = input.accept ? { text: input.text } : undefined;
    try {
      const content = await network.during(url, () => unlessAborted(this.#act(input, url, signal), signal));
      return { content: this.#withNews(content), paged: true };
    } catch (error) {
      const fault = interrupt.aborted
        ? 'Interrupted. The action may have taken effect.'
        : overdue.signal.aborted
          ? `The page or its server did not answer in ${ACTION_LIMIT_MS / 1000} seconds, so the browser was closed. open starts it again.`
          : this.hasEnded
            ? 'The browser has crashed. open starts it again.'
            : messageOf(error);
      // A question about a host is withdrawn only when the process ends.
      if (overdue.signal.aborted || (interrupt.aborted && network.isAsking)) await this.close();
      else if (interrupt.aborted)
        await within(
          STUCK_MS,
          this.#stopLoading().catch(() => {}),
        );
      return { content: this.#withNews(fault), isError: true, paged: true };
    } finally {
      clearInterval(clock);
      this.#activity.acceptance = undefined;
    }
  }

  async #act(input: Input, url: URL | undefined, signal: AbortSignal): Promise<string | Content[]> {
    const { action, offset = 0 } = input;
    const maxBytes = maxResultBytes(this.#context, MAX_PART_BYTES);
    if (action === 'console')
      return partOf(this.#activity.takeAll().join('\n'), offset, maxBytes) || 'The console is empty.';

    this.#opened = url ?? this.#opened;
    const page = url ? await this.#onlyPage() : this.#openPage();
    if (input.ref && tabOf(input.ref) !== this.#tabPrefixes.get(page)) throw staleRef(input.ref);
    this.#width = input.width ?? this.#width;
    if (page.viewportSize()?.width !== this.#width) await page.setViewportSize({ ...WINDOW, width: this.#width });
    if (url) await navigate(page, url, this.#activity, this.#launched.network, signal);
    else if (action === 'click') await click(page, input, signal);
    else if (action === 'type') await type(page, input, signal);
    if (input.key && ['type', 'press'].includes(action)) await press(page, input, signal);

    await this.#settle(signal);
    if (input.until && !(await waitFor(this.#openPage(), input.until, signal)))
      this.#activity.add(`"${oneLine(input.until)}" has not appeared.`);
    if (this.#page?.url().startsWith('chrome-error:')) throw new Error('The page could not be loaded. Use open.');
    if (action === 'screenshot') return screenshot(this.#openPage(), input, signal);
    return this.#describe(action === 'open' || action === 'snapshot', offset, maxBytes, signal);
  }

  #openPage(): Page {
    const page = this.#page;
    if (!page) throw new Error('The page has closed itself. Use open.');
    return page;
  }

  /** The first tab unless it is stuck, with any others closed. */
  async #onlyPage(): Promise<Page> {
    const [first, ...others] = this.#launched.pages.pages();
    await Promise.all(others.map((page) => page.close()));
    if (
      first &&
      (await within(
        STUCK_MS,
        first.evaluate('true').catch(() => true),
      ))
    )
      return first;
    await first?.close();
    return this.#newPage();
  }

  /** With no cache, since a plain file server lets Chrome keep a script that has just been edited. */
  async #newPage(): Promise<Page> {
    const { pages } = this.#launched;
    const page = await pages.newPage();
    const session = await pages.newCDPSession(page);
    await session.send('Network.enable', { maxTotalBufferSize: 0 });
    await session.send('Network.setCacheDisabled', { cacheDisabled: true });
    return page;
  }

  async #settle(signal: AbortSignal): Promise<void> {
    const activity = this.#activity;
    const startedAt = Date.now();
    let deadline = startedAt + SETTLE_LIMIT_MS;
    do {
      await sleep(POLL_MS, signal);
      if (this.#launched.network.isAsking || activity.isNavigating) deadline = Date.now() + SETTLE_LIMIT_MS;
      else if (activity.pending.size === 0 && Date.now() - Math.max(startedAt, activity.lastRequestAt) >= QUIET_MS)
        return;
    } while (Date.now() < deadline && !this.hasEnded);
  }

  async #describe(isWhole: boolean, offset: number, maxBytes: number, signal: AbortSignal): Promise<string> {
    const page = this.#openPage();
    const tree = (await page.ariaSnapshotJSON({ mode: 'ai', timeout: SNAPSHOT_LIMIT_MS, signal })) as AriaNode[];
    const mask = (text: string): string => this.#context.secrets.mask(text);
    const [url, lines] = [page.url(), mask(linesOf(tree, this.#tabPrefixes.get(page) ?? '').join('\n')).split('\n')];
    const changes = isWhole || this.#seen?.url !== url ? undefined : changesBetween(this.#seen.lines, lines);
    this.#seen = { url, lines };
    if (changes?.length === 0) return 'Nothing on the page has changed.';
    const changed = changes?.join('\n');
    if (changed && Buffer.byteLength(changed) <= maxBytes) return `Changes on the page:\n${changed}`;
    const heading = oneLine(mask(`${url} ${await page.title()}`), 400);
    return `${heading}\n${partOf(lines.join('\n'), offset, maxBytes) || '(The page is empty.)'}`;
  }

  #withNews(content: string | Content[]): string | Content[] {
    const news = [...this.#launched.network.takeBlocks(), ...this.#activity.takeNews()].join('\n');
    if (!news) return content;
    return typeof content === 'string' ? `${content}\n\n${news}` : [...content, ...toContent(news)];
  }

  async #stopLoading(): Promise<void> {
    const session = await this.#launched.pages.newCDPSession(this.#openPage());
    await session.send('Page.stopLoading').finally(() => session.detach());
  }
}
