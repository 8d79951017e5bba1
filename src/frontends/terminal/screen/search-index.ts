import { AltScreenSearchIndex, type AltScreenSearchMatch } from '@earendil-works/pi-tui/dist/alt-screen-search.js';
import type { TuiAltScreen } from '@earendil-works/pi-tui/dist/tui-alt-screen.js';

const PAGE_ROWS = 100;
/** A phrase that starts on one page may end this far into the next. */
const OVERLAP_ROWS = 20;

type Index = Pick<AltScreenSearchIndex, 'search'>;

/** pi-tui indexes every row again when one changes, as one does in each frame of an answer. This redoes one page. */
export class PagedIndex implements Index {
  readonly #pages: { index: Index; matches: AltScreenSearchMatch[] }[] = [];
  #matches: AltScreenSearchMatch[] = [];

  search(rows: readonly string[], query: string): ReturnType<Index['search']> {
    let changed = this.#pages.splice(Math.ceil(rows.length / PAGE_ROWS)).length > 0;
    for (let start = 0; start < rows.length; start += PAGE_ROWS) {
      const page = this.#pages[start / PAGE_ROWS] ?? { index: new AltScreenSearchIndex(), matches: [] };
      this.#pages[start / PAGE_ROWS] = page;
      const found = page.index.search(rows.slice(start, start + PAGE_ROWS + OVERLAP_ROWS), query);
      if (!found.changed) continue;
      changed = true;
      page.matches = found.matches
        .filter(({ segments }) => (segments[0]?.row ?? 0) < PAGE_ROWS)
        .map(({ segments }) => ({ segments: segments.map((segment) => ({ ...segment, row: segment.row + start })) }));
    }
    if (changed) this.#matches = ([] as AltScreenSearchMatch[]).concat(...this.#pages.map(({ matches }) => matches));
    return { matches: this.#matches, changed };
  }
}

/** What the screen keeps private, and has no other way to. */
interface Internals {
  activeSearch?: { index: Index };
  refreshSearch(layout: unknown): boolean;
}

export function usePagedIndex(screen: TuiAltScreen): void {
  const internals = screen as unknown as Internals;
  const refresh = internals.refreshSearch.bind(screen);
  internals.refreshSearch = (layout) => {
    const search = internals.activeSearch;
    if (search && !(search.index instanceof PagedIndex)) search.index = new PagedIndex();
    return refresh(layout);
  };
}
