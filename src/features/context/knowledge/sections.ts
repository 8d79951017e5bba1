// Finds a text's headings and paragraphs, in one pass over its lines.
import { oneLine } from '../../../util/index.ts';

const MAX_HEADING_CHARS = 120;
const ATX = /^ {0,3}(#{1,6})(?:[ \t]|$)/;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})$/;
/** It may be in a list item or a quotation. */
const FENCE = /^[ \t>]{0,40}(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?(`{3,}(?!.*`)|~{3,})/;
/** A rule under one of these is no underline. */
const NOT_A_TITLE = /^(?: {4}|\t| {0,3}(?:[-*+] |\d{1,9}[.)] |[>|<]|[-=]+$))/;

/** Lines, counted from 0, both ends included. */
export type Span = [first: number, last: number];

export interface Section {
  /** Its own heading comes last. */
  headings: string[];
  paragraphs: Span[];
}

/** `lines` have no spaces at their ends. In plain text a `#` is not a heading, though an underlined line is. */
export function sectionsOf(lines: readonly string[], isMarkdown: boolean): Section[] {
  let section: Section = { headings: [], paragraphs: [] };
  const sections = [section];
  const above: { level: number; title: string; span: Span }[] = [];
  let paragraph: Span | undefined;
  /** A heading with nothing under it is its own text, or its words would be lost. */
  const keepBareHeading = (nextLevel: number): void => {
    const own = above.at(-1);
    if (own && own.level >= nextLevel && section.paragraphs.length === 0) section.paragraphs.push(own.span);
  };
  const begin = (level: number, title: string, span: Span): void => {
    keepBareHeading(level);
    while ((above.at(-1)?.level ?? 0) >= level) above.pop();
    above.push({ level, title: plain(title), span });
    section = { headings: above.flatMap(({ title }) => title || []), paragraphs: [] };
    sections.push(section);
    paragraph = undefined;
  };

  for (let at = isMarkdown ? frontmatterLength(lines) : 0; at < lines.length; at += 1) {
    const line = lines[at] ?? '';
    const level = isMarkdown ? ATX.exec(line)?.[1]?.length : undefined;
    const blockEnd = isMarkdown ? endOfBlock(lines, at) : undefined;
    if (blockEnd !== undefined) {
      section.paragraphs.push([at, blockEnd]);
      paragraph = undefined;
      at = blockEnd;
    } else if (level) begin(level, oneLine(line, 1000).slice(level).replace(/ #+$/, ''), [at, at]);
    else if (line === '') paragraph = undefined;
    else if (paragraph && UNDERLINE.test(line) && isTitle(lines, paragraph)) {
      section.paragraphs.pop();
      begin(line.includes('=') ? 1 : 2, lines.slice(paragraph[0], at).join(' '), paragraph);
    } else if (paragraph) paragraph[1] = at;
    else {
      paragraph = [at, at];
      section.paragraphs.push(paragraph);
    }
  }
  keepBareHeading(0);
  return sections;
}

const isTitle = (lines: readonly string[], [first, last]: Span): boolean =>
  last - first < 3 && lines.slice(first, last + 1).every((line) => line.length < 300 && !NOT_A_TITLE.test(line));

/** The last line of the code fence or comment that starts here, if one does. One that is never closed runs to the end. */
function endOfBlock(lines: readonly string[], start: number): number | undefined {
  const opening = lines[start] ?? '';
  const fence = FENCE.exec(opening.slice(0, 1000))?.[1];
  if (!fence && (!/^ {0,3}<!--/.test(opening) || opening.includes('-->'))) return undefined;
  const closing = fence ? new RegExp(`^[ \\t>]*${fence[0]}{${fence.length},}$`) : /-->/;
  let end = start + 1;
  while (end < lines.length && !closing.test(lines[end] ?? '')) end += 1;
  return Math.min(end, lines.length - 1);
}

/** A text may also just begin with a rule, so the first line must look like a key or a comment. */
function frontmatterLength(lines: readonly string[]): number {
  const [mark, key = ''] = lines;
  if ((mark !== '---' && mark !== '+++') || !/^(?:[\w"' .-]{1,80}[:=]|#|\[|---$)/.test(key)) return 0;
  const length = lines.findIndex((line, at) => at > 0 && (line === mark || line === '...')) + 1;
  // A rule and a heading are no frontmatter that starts with a comment.
  const isProse = (line: string): boolean => /^[^\s#-]/.test(line) && !/^[\w"' .-]{1,80}[:=]|^\[/.test(line);
  return key.startsWith('#') && lines.slice(1, Math.max(1, length - 1)).some(isProse) ? 0 : length;
}

const plain = (title: string): string =>
  oneLine(
    oneLine(title, 1000)
      .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
      .replace(/\{#[\w-]+\}$|<\/?(?:a|span|img|code)\b[^<>]*>|`/g, ''),
    MAX_HEADING_CHARS,
  );
