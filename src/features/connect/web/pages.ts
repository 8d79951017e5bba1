const MAX_KEPT_CHARS = 20_000_000;
const MAX_KEPT_PAGES = 50;

export interface Page {
  url: string;
  text: string;
}

/** The pages that a session has fetched lately, so that the parts of one fit together and cost no further request. */
export class Pages {
  readonly #pages = new Map<string, Page>();

  get(url: URL): Page | undefined {
    return this.#pages.get(url.href);
  }

  keep(url: URL, page: Page): void {
    this.#pages.delete(url.href);
    this.#pages.set(url.href, page);
    let total = [...this.#pages.values()].reduce((sum, { text }) => sum + text.length, 0);
    for (const [oldest, { text }] of this.#pages) {
      if (total <= MAX_KEPT_CHARS && this.#pages.size <= MAX_KEPT_PAGES) break;
      this.#pages.delete(oldest);
      total -= text.length;
    }
  }
}
