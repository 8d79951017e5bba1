import { findAltScreenSearchMatches } from '@earendil-works/pi-tui/dist/alt-screen-search.js';
import { expect, test } from 'vitest';
import { PagedIndex } from '../../../../src/frontends/terminal/screen/search-index.ts';

test('a search finds each match once, across rows too, as the transcript grows and shrinks', () => {
  const rows = Array.from({ length: 450 }, (_, n) => `\x1b[1mstart\x1b[0m 行 ${n} end`);
  const index = new PagedIndex();
  for (const query of ['end start', '行 1', 'absent']) {
    for (const length of [0, 99, 100, 101, 121, 450, 200, 3]) {
      const shown = rows.slice(0, length);
      expect(index.search(shown, query).matches).toEqual(findAltScreenSearchMatches(shown, query));
      expect(index.search(shown, query).changed).toBe(false);
    }
  }
});
