import Turndown from 'turndown';
import { codeBlock } from '../../util/index.ts';
import { allIn } from './dom.ts';

const MAX_SPAN = 50;

export function renderMarkdown(root: Element): string {
  const turndown = new Turndown({ headingStyle: 'atx', bulletListMarker: '-', emDelimiter: '*', hr: '---', br: '' });
  // A model reads the result as it stands, and `max\_size` is not the name that the page gave.
  turndown.escape = (text) => text;
  const rule = (filter: (element: Element) => boolean, replacement: (content: string, element: Element) => string) =>
    turndown.addRule('', { filter, replacement });

  const cells = new Map<Element, string>();
  rule(
    ({ localName }) => localName === 'pre',
    (_content, block) => fenced(block),
  );
  rule(
    ({ localName }) => localName === 'td' || localName === 'th',
    (content, cell) => {
      cells.set(
        cell,
        content
          .trim()
          .replace(/\s*\n\s*/g, ' ')
          .replaceAll('|', '\\|'),
      );
      return `\n\n${content}\n\n`;
    },
  );
  // A table that lays out a page, or holds code, reads better as its cells in turn.
  rule(
    (element) => element.localName === 'table' && !element.querySelector('table, pre, h1, h2, h3'),
    (content, table) => tabulated(table, cells) ?? `\n\n${content}\n\n`,
  );
  // The mark beside a heading that links to the heading itself, or a link with nothing to read.
  rule(
    (element) =>
      element.localName === 'a' && /^[\s#¶§\u200b]*$/.test(element.textContent) && !element.querySelector('img'),
    () => '',
  );
  return turndown.turndown(root as HTMLElement);
}

function fenced(block: Element): string {
  const code = block.textContent.replace(/^\n/, '').trimEnd();
  return `\n\n${codeBlock(code, block.getAttribute('data-language') ?? '')}\n\n`;
}

/** `undefined` when it has fewer than two columns. */
function tabulated(table: Element, texts: ReadonlyMap<Element, string>): string | undefined {
  const rows = allIn(table, 'tr');
  const grid = rows.map((): (string | undefined)[] => []);
  const span = (cell: Element, name: string): number =>
    Math.max(1, Math.min(MAX_SPAN, Number.parseInt(cell.getAttribute(name) ?? '', 10) || 1));
  for (const [top, row] of rows.entries()) {
    let column = 0;
    for (const cell of allIn(row, 'td, th')) {
      while (grid[top]?.[column] !== undefined) column += 1;
      const width = span(cell, 'colspan');
      for (const line of grid.slice(top, top + span(cell, 'rowspan')))
        for (let at = 0; at < width; at += 1) line[column + at] = at === 0 ? (texts.get(cell) ?? '') : '';
    }
  }
  const columns = grid.reduce((most, line) => Math.max(most, line.length), 0);
  if (columns < 2) return undefined;
  const [head, ...body] = grid.map(
    (line) => `| ${Array.from({ length: columns }, (_, at) => line[at] ?? '').join(' | ')} |`,
  );
  const caption = table.querySelector('caption')?.textContent.trim() ?? '';
  return `\n\n${caption && `${caption}\n\n`}${[head, `|${' --- |'.repeat(columns)}`, ...body].join('\n')}\n\n`;
}
