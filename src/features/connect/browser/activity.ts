import { format } from 'node:util';
import type { BrowserContext, ConsoleMessage, Dialog, Request } from 'playwright-core';
import { attempt, headOf, oneLine } from '../../../util/index.ts';

const MAX_ENTRIES = 200;
const MAX_NEWS = 15;
const MAX_ENTRY_CHARS = 500;
const STACK_LINES = 3;
/** These may never end. */
const STREAMS = ['eventsource', 'websocket', 'media'];

interface Entry {
  text: string;
  count: number;
  /** It matters, and the model has not been told. */
  isNews: boolean;
}

/** What the pages do: their console, errors, dialogs and requests. */
export class Activity {
  /** How the running action wants a dialog answered. Without it, one is dismissed. */
  acceptance: { text?: string } | undefined;
  /** When a request last began or ended. */
  lastRequestAt = 0;
  readonly pending = new Set<Request>();
  readonly #mask: (text: string) => string;
  #entries: Entry[] = [];
  #dropped = 0;

  constructor(pages: BrowserContext, mask: (text: string) => string) {
    this.#mask = mask;
    const ended = (request: Request): void => {
      if (this.pending.delete(request)) this.lastRequestAt = Date.now();
    };
    pages.on('request', (request) => {
      if (STREAMS.includes(request.resourceType())) return;
      this.pending.add(request);
      this.lastRequestAt = Date.now();
    });
    pages.on('requestfinished', ended);
    pages.on('requestfailed', (request) => {
      ended(request);
      const code = request.failure()?.errorText;
      if (code !== 'net::ERR_ABORTED') this.add(`Request failed: ${request.method()} ${request.url()} (${code})`);
    });
    pages.on('response', (response) => {
      if (response.status() >= 400)
        this.add(`Request failed: ${response.request().method()} ${response.url()} (${response.status()})`);
    });
    pages.on('console', (message) => this.#onConsole(message));
    pages.on('weberror', (fault) => {
      const { name, message, stack = '' } = fault.error();
      const frames = stack.split('\n').filter((line) => /^\s+at /.test(line));
      const place = frames.slice(0, STACK_LINES).join('');
      this.add(`Uncaught ${name && `${name}: `}${message}${place}`);
    });
    pages.on('dialog', (dialog) => void this.#answer(dialog).catch(() => {}));
    pages.on('page', (page) => {
      page.on('close', () => this.pending.clear());
      page.on('download', (download) => this.add(`Not downloaded: ${download.url()}. Downloads are off.`));
      page.on('filechooser', () => this.add('The page asked for a file. Uploads are off.'));
    });
  }

  /** Whether a tab waits for a new document. */
  get isNavigating(): boolean {
    // The first request of a new tab has no frame yet.
    const isForTab = (request: Request): boolean => !attempt(() => request.frame().parentFrame());
    return [...this.pending].some(
      (request) => request.isNavigationRequest() && !request.existingResponse() && isForTab(request),
    );
  }

  add(said: string, isNews = true): void {
    const text = oneLine(this.#mask(headOf(said, 20 * MAX_ENTRY_CHARS)), MAX_ENTRY_CHARS);
    const same = this.#entries.findLast((entry) => entry.text === text);
    if (same && (same.isNews || same === this.#entries.at(-1))) Object.assign(same, { count: same.count + 1, isNews });
    else this.#entries.push({ text, count: 1, isNews });
    if (this.#entries.length <= MAX_ENTRIES) return;
    // Chatter must not push out an error that has not been told.
    const told = this.#entries.findIndex((entry) => !entry.isNews);
    this.#entries.splice(told, 1);
    this.#dropped += 1;
  }

  /** The problems since the last time. */
  takeNews(): string[] {
    const news = this.#entries.filter(({ isNews }) => isNews);
    for (const entry of news) entry.isNews = false;
    const more = news.length > MAX_NEWS ? [`${news.length - MAX_NEWS} more: see the action console.`] : [];
    return [...news.slice(0, MAX_NEWS).map(lineOf), ...more];
  }

  /** Everything since the last `open`. */
  takeAll(): string[] {
    this.takeNews();
    return [...(this.#dropped ? [`[${this.#dropped} messages were dropped.]`] : []), ...this.#entries.map(lineOf)];
  }

  /** What the last page did must not pass for the next one's. */
  clear(): void {
    this.#entries = [];
    this.#dropped = 0;
    this.pending.clear();
  }

  #onConsole(message: ConsoleMessage): void {
    const [type, args, { url, lineNumber }] = [message.type(), message.args().map(String), message.location()];
    // React and others log with %s, which Playwright leaves unfilled.
    const text = args[0]?.includes('%') ? format(...args) : message.text();
    // Chrome's own advice, and its line about a failed request, which has been noted in full.
    if (args.length === 0 && /^(?:\[DOM\]|Failed to load resource)/.test(text)) return;
    const isProblem = ['error', 'warning', 'assert'].includes(type);
    this.add(`Console ${type}: ${text}${isProblem && url ? ` (${url}:${lineNumber + 1})` : ''}`, isProblem);
  }

  async #answer(dialog: Dialog): Promise<void> {
    if (dialog.type() === 'beforeunload') return dialog.accept();
    const isQuestion = ['confirm', 'prompt'].includes(dialog.type());
    const accepts = !isQuestion || this.acceptance !== undefined;
    const outcome = accepts ? 'accepted' : 'dismissed; to accept it, repeat the action with accept';
    this.add(`Dialog (${dialog.type()}, ${outcome}): ${dialog.message()}`);
    await (accepts ? dialog.accept(this.acceptance?.text ?? dialog.defaultValue()) : dialog.dismiss());
  }
}

const lineOf = ({ text, count }: Entry): string => (count > 1 ? `${text} [${count} times]` : text);
