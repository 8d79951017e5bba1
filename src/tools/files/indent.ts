const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? '';
const isBlank = (line: string): boolean => line.trim() === '';

/** One level of indentation: a tab, or the commonest step in spaces. */
function unitOf(lines: readonly string[]): string | undefined {
  const indents = lines.filter((line) => !isBlank(line)).map(indentOf);
  const tabbed = indents.filter((indent) => indent.startsWith('\t')).length;
  if (tabbed > 0 && tabbed >= indents.filter((indent) => indent.startsWith('  ')).length) return '\t';
  const steps = new Map<number, number>();
  for (const [at, indent] of indents.entries()) {
    const step = Math.abs(indent.length - (indents[at - 1] ?? indent).length);
    // A step of one is the margin of a block comment.
    if (step > 1) steps.set(step, (steps.get(step) ?? 0) + 1);
  }
  const [commonest] = [...steps].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  return commonest && ' '.repeat(commonest[0]);
}

export interface Sample {
  /** Lines as the model wrote them, and as the file has them, pair by pair. */
  written: readonly string[];
  actual: readonly string[];
  /** The lines that are to go in. */
  added: readonly string[];
  file: readonly string[];
}

/**
 * A function that gives a new line the indentation that the file would have for it.
 * `undefined` when the written lines are not nested as the file's are, which in some languages is another program.
 */
export function reindenter({ written, actual, added, file }: Sample): ((line: string) => string) | undefined {
  const known = new Map<string, string>();
  for (const [at, line] of written.entries()) {
    if (isBlank(line)) continue;
    const [theirs, ours] = [indentOf(line), indentOf(actual[at] ?? '')];
    if ((known.get(theirs) ?? ours) !== ours) return undefined;
    known.set(theirs, ours);
  }
  if (new Set(known.values()).size < known.size) return undefined;
  if ([...known].every(([theirs, ours]) => theirs === ours)) return (line) => line;

  const fileUnit = unitOf(file) ?? '    ';
  const writtenUnit = unitOf([...written, ...added]) ?? (fileUnit === '\t' ? '    ' : fileUnit);
  const columns = writtenUnit === '\t' ? 4 : writtenUnit.length;
  const widthOf = (indent: string): number => indent.replaceAll('\t', ' '.repeat(columns)).length;
  const anchors = [...known].sort(([a], [b]) => widthOf(a) - widthOf(b));

  return (line) => {
    if (isBlank(line)) return line;
    const width = widthOf(indentOf(line));
    const [theirs = '', ours = ''] = anchors.findLast(([indent]) => widthOf(indent) <= width) ?? anchors[0] ?? [];
    const extra = width - widthOf(theirs);
    const levels = Math.floor(extra / columns);
    const base = levels >= 0 ? ours + fileUnit.repeat(levels) : ours.slice(0, levels * fileUnit.length);
    return base + ' '.repeat(extra - levels * columns) + line.slice(indentOf(line).length);
  };
}
