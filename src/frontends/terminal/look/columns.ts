import { pad, visibleWidth, wrap } from './layout.ts';

const MIN_COLUMN = 8;

export type Alignment = 'left' | 'right' | 'center';

/** The width of each column, narrowing the widest first. `undefined` when they can't be made to fit. */
export function columnWidths(rows: readonly string[][], width: number, gap: number): number[] | undefined {
  const count = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const natural = Array.from({ length: count }, (_, column) =>
    rows.reduce((most, row) => Math.max(most, ...(row[column] ?? '').split('\n').map(visibleWidth)), 1),
  );
  const cappedAt = (cap: number): number[] => natural.map((wanted) => Math.min(wanted, cap));
  for (let cap = Math.min(width, Math.max(MIN_COLUMN, ...natural)); cap >= MIN_COLUMN; cap -= 1) {
    if (cappedAt(cap).reduce((sum, cells) => sum + cells + gap, -gap) <= width) return cappedAt(cap);
  }
  return undefined;
}

/** One row of a table, on as many lines as its cells need. */
export function tableRow(
  cells: readonly string[],
  widths: readonly number[],
  separator: string,
  alignments: readonly Alignment[] = [],
): string[] {
  const wrapped = widths.map((width, column) => wrap(cells[column] ?? '', width));
  return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, at) =>
    widths
      .map((width, column) => aligned(wrapped[column]?.[at] ?? '', width, alignments[column]))
      .join(separator)
      .trimEnd(),
  );
}

function aligned(text: string, width: number, alignment: Alignment = 'left'): string {
  const spare = Math.max(0, width - visibleWidth(text));
  return pad(' '.repeat({ left: 0, center: spare >> 1, right: spare }[alignment]) + text, width);
}
