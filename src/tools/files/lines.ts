export interface Line {
  body: string;
  /** Empty for a last line that has none. */
  eol: string;
}

/** Like `split('\n')`: text that ends in a line break gives a last line with nothing in it. */
export function splitLines(text: string): Line[] {
  const pieces = text.split(/(\r?\n)/);
  const lines: Line[] = [];
  for (let at = 0; at < pieces.length; at += 2) lines.push({ body: pieces[at] ?? '', eol: pieces[at + 1] ?? '' });
  return lines;
}

/** The ending of the line that holds `offset`, or of the one before where that has none. */
export function eolNear(text: string, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next === -1 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** Makes look-alike characters equal, one for one, so that offsets still hold. Only ever used to find a place. */
export function foldLookalikes(text: string): string {
  return text
    .replace(/[\u2018-\u201b\u2032]/g, "'")
    .replace(/[\u201c-\u201f\u2033]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' ')
    .toWellFormed();
}

/** What two lines have in common when they differ only in look-alikes and the space around them. */
export const lineKey = (line: string): string => foldLookalikes(line).trim();

/** Every index at which `wanted` occurs as a run in `lines`. */
export function findRuns(lines: readonly string[], wanted: readonly string[], from = 0): number[] {
  const starts: number[] = [];
  for (let start = from; start + wanted.length <= lines.length; start += 1) {
    if (wanted.every((line, at) => lines[start + at] === line)) starts.push(start);
  }
  return starts;
}
