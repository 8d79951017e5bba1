import type { View } from '../../../service/client.ts';
import { sanitize } from '../../../util/index.ts';
import { columnWidths, tableRow } from '../look/columns.ts';
import { clip, hang, visibleWidth, wrap } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import { MarkdownStream } from '../markdown/stream.ts';
import { diffHeading, diffRows } from './diff.ts';
import { Scrollback } from './scrollback.ts';

const GAP = '  ';

/** What a feature asked to have shown. */
export function renderView(view: View, width: number, look: Look): string[] {
  const translated = (text: string): string => sanitize(text).split('\n').map(look.t).join('\n');
  switch (view.kind) {
    case 'text':
      return translated(view.text)
        .split('\n')
        .flatMap((line, at) => {
          const tone = view.tones?.[at];
          const rows = view.isClipped ? [clip(line, width)] : wrapAligned(line, width);
          return tone ? rows.map(look.theme[tone]) : rows;
        });
    case 'markdown': {
      const page = new Scrollback();
      new MarkdownStream(page).end(view.text);
      return page.live(width, Infinity, look).slice(1);
    }
    case 'diff':
      return view.files.flatMap((file) => [...wrap(diffHeading(file, look), width), ...diffRows(file, width, look)]);
    case 'table': {
      const rows = view.rows.map((row) =>
        row.map((cell, column) => (column === 0 ? look.theme.accent(translated(cell)) : translated(cell))),
      );
      const widths = columnWidths(rows, width, GAP.length);
      const stacked = ([name = '', ...rest]: string[]): string[] => [
        ...wrap(name, width),
        ...hang(GAP, rest.join(GAP), width),
      ];
      const title = view.title ? wrap(look.theme.bold(translated(view.title)), width) : [];
      return [...title, ...rows.flatMap((row) => (widths ? tableRow(row, widths, GAP) : stacked(row)))];
    }
  }
}

/** A line that is indented, or in columns made of spaces, goes on under its last column if that leaves room. */
function wrapAligned(line: string, width: number): string[] {
  const [lead = ''] = /^.* {2}(?=\S)/.exec(line) ?? [];
  return visibleWidth(lead) > width / 2 ? wrap(line, width) : hang(lead, line.slice(lead.length), width);
}
