import { oneLine } from '../../util/index.ts';

export interface HunkLine {
  sign: ' ' | '-' | '+';
  text: string;
  /** Set when the patch spells out line endings, as git's diff of a CRLF file does. */
  eol?: string;
}

export interface Hunk {
  lines: HunkLine[];
  /** Lines to pass on the way to the hunk, such as the head of its function. */
  anchors: string[];
  /** Where a unified diff expects it, as an index. It only chooses among places that match. */
  expectedAt?: number;
  atEnd?: boolean;
  /** Set when the patch says whether the file ends in a line break. */
  endsWithNewline?: boolean;
}

/** With no `from` the file is created; with no `to` it is deleted. */
export interface FilePatch {
  from: string | undefined;
  to: string | undefined;
  hunks: Hunk[];
  isExecutable?: boolean;
}

const ENVELOPE_FILE = /^\*\*\* (Add|Delete|Update) File:\s*(\S(?:.*\S)?)/;
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** Reads a git or plain unified diff, or OpenAI's envelope. Models miscount lines, so the counts are not relied on. */
export function parsePatch(text: string): FilePatch[] {
  const raw = text.toWellFormed().split('\n');
  const lines = raw.map((line) => line.replace(/\r$/, ''));
  // Carriage returns belong to the files, unless the patch's own headings have them too.
  const isCrlfPatch = raw.some((line) => /^(?:\*\*\* |@@.*@@\r$)/.test(line) && line.endsWith('\r'));
  const lineAt = (at: number): HunkLine => ({
    ...hunkLine(lines[at] ?? '', at),
    eol: !isCrlfPatch && raw[at]?.endsWith('\r') ? '\r\n' : undefined,
  });
  while (lines.length > 0 && /^(?:|```|EOF)$/.test(lines.at(-1) ?? '')) lines.pop();
  const files = lines.some((line) => ENVELOPE_FILE.test(line))
    ? parseEnvelope(lines, lineAt)
    : parseUnified(lines, lineAt);
  if (files.length === 0)
    throw new Error('The patch names no file. Start it with "*** Begin Patch", or give a unified diff.');
  for (const file of files) {
    file.hunks = file.hunks.filter((hunk) => hunk.lines.length > 0);
    const body = file.hunks.flatMap((hunk) => hunk.lines);
    if (body.some((line) => line.eol)) for (const line of body) line.eol ??= '\n';
    // A new file has no context, so a blank line in it has lost its plus.
    if (file.from === undefined) for (const line of body) if (line.sign === ' ' && line.text === '') line.sign = '+';
  }
  return files;
}

/** An empty line is context whose leading space was lost. */
function hunkLine(line: string, at: number): HunkLine {
  const sign = line[0] ?? ' ';
  if (sign === ' ' || sign === '-' || sign === '+') return { sign, text: line.slice(1) };
  throw new Error(`Line ${at + 1} of the patch must start with a space, - or +: ${JSON.stringify(oneLine(line, 80))}`);
}

/** The indexes of the blank lines before headings, which only set them off. */
function spacingIn(lines: readonly string[], isHeading: (at: number) => boolean): Set<number> {
  const spacing = new Set<number>();
  for (let at = lines.length - 1; at >= 0; at -= 1)
    if (lines[at] === '' && (spacing.has(at + 1) || isHeading(at + 1))) spacing.add(at);
  return spacing;
}

function parseEnvelope(lines: readonly string[], lineAt: (at: number) => HunkLine): FilePatch[] {
  const files: FilePatch[] = [];
  const spacing = spacingIn(lines, (at) => /^(?:\*\*\* |@@)/.test(lines[at] ?? ''));
  // Another envelope may follow the first.
  let isOpen = false;
  for (const [at, line] of lines.entries()) {
    const [, verb, path] = ENVELOPE_FILE.exec(line) ?? [];
    const file = files.at(-1);
    const hunk = file?.hunks.at(-1);
    if (line.trimEnd() === '*** End Patch' || (line.trim() === '*** End Patch' && at === lines.length - 1))
      isOpen = false;
    else if (verb) {
      isOpen = true;
      files.push({
        from: verb === 'Add' ? undefined : path,
        to: verb === 'Delete' ? undefined : path,
        hunks: [{ lines: [], anchors: [] }],
      });
    } else if (!isOpen || !file || !hunk || spacing.has(at)) continue;
    else if (line.startsWith('*** Move to:')) file.to = line.slice('*** Move to:'.length).trim();
    else if (line.trim() === '*** End of File') hunk.atEnd = true;
    else if (line.startsWith('@@')) {
      if (hunk.lines.length > 0) file.hunks.push({ lines: [], anchors: [] });
      const anchor = HUNK_HEADER.test(line) ? '' : line.slice(2).trim();
      if (anchor) file.hunks.at(-1)?.anchors.push(anchor);
    } else hunk.lines.push(lineAt(at));
  }
  if (!isOpen) return files;
  throw new Error('The patch has no "*** End Patch" line, so it may have been cut short. Nothing was changed.');
}

function parseUnified(lines: readonly string[], lineAt: (at: number) => HunkLine): FilePatch[] {
  const files: FilePatch[] = [];
  const startsFile = (at: number): boolean =>
    /^--- /.test(lines[at] ?? '') && /^\+\+\+ /.test(lines[at + 1] ?? '') && /^@@/.test(lines[at + 2] ?? '');
  const isHeading = (at: number): boolean => /^(?:diff |Index: |@@)/.test(lines[at] ?? '') || startsFile(at);
  const spacing = spacingIn(lines, isHeading);
  let hunk: Hunk | undefined;
  // What the hunk's header says is still to come. It settles what a line is when that could go either way.
  let due = { old: 0, new: 0 };

  for (let at = 0; at < lines.length; at += 1) {
    const line = lines[at] ?? '';
    const file = files.at(-1);
    if (line.startsWith('diff --git ')) {
      files.push({ ...pathPair(...gitNames(line.slice('diff --git '.length))), hunks: [] });
      hunk = undefined;
    } else if (startsFile(at) && !(hunk && due.old === 1 && due.new === 1)) {
      const paths = pathPair(line.slice(4), lines[++at]?.slice(4) ?? '');
      if (file?.hunks.length === 0 && (file.from === paths.from || file.to === paths.to)) Object.assign(file, paths);
      // Outside git's form, two names are two copies of one file, such as `a.orig` and `a`.
      else files.push({ from: paths.from && (paths.to ?? paths.from), to: paths.to, hunks: [] });
      hunk = undefined;
    } else if (file && line.startsWith('@@')) {
      const [, start, oldCount = '1', newCount = '1'] = HUNK_HEADER.exec(line) ?? [];
      due = start ? { old: Number(oldCount), new: Number(newCount) } : { old: 0, new: 0 };
      hunk = { lines: [], anchors: [], expectedAt: start ? Number(start) - (due.old === 0 ? 0 : 1) : undefined };
      file.hunks.push(hunk);
    } else if (!hunk) {
      if (file) readGitHeader(line, file);
    } else if (line.startsWith('\\')) {
      hunk.endsWithNewline = hunk.lines.at(-1)?.sign === '-';
      hunk.atEnd = true;
    } else if (isHeading(at) || (line === '-- ' && due.old <= 0)) hunk = undefined;
    else if (due.old > 0 || !spacing.has(at)) {
      const parsed = lineAt(at);
      hunk.lines.push(parsed);
      if (parsed.sign !== '+') due.old -= 1;
      if (parsed.sign !== '-') due.new -= 1;
    }
  }
  return files;
}

/** Spaces in names are not quoted. But the two names are of one length, except in a rename, whose later lines give both. */
function gitNames(names: string): [string, string] {
  const middle = (names.length - 1) / 2;
  if (names[middle] === ' ') return [names.slice(0, middle), names.slice(middle + 1)];
  const [, from = '', to = ''] = /^("?a\/.+?"?) ("?b\/.+)$/s.exec(names) ?? /^(\S+) (\S+)$/.exec(names) ?? [];
  return [from, to];
}

function readGitHeader(line: string, file: FilePatch): void {
  if (/^(?:GIT binary patch|Binary files |copy from |.* mode 1[26]0000$)/.test(line)) {
    throw new Error(
      'A patch cannot change binary files, links or submodules, nor copy a file. Use a command for that.',
    );
  }
  if (line.startsWith('new file mode')) file.from = undefined;
  if (line.startsWith('deleted file mode')) file.to = undefined;
  if (line.startsWith('rename from ')) file.from = unquoted(line.slice('rename from '.length));
  if (line.startsWith('rename to ')) file.to = unquoted(line.slice('rename to '.length));
  if (/^new (?:file )?mode /.test(line)) file.isExecutable = line.endsWith('755');
}

function pathPair(...written: [string, string]): Pick<FilePatch, 'from' | 'to'> {
  const [from, to] = written
    .map((name) => unquoted(name.replace(/\t.*/, '').trim()))
    .map((name) => (name === '/dev/null' ? undefined : name));
  const hasPrefixes = (from?.startsWith('a/') ?? true) && (to?.startsWith('b/') ?? true);
  return hasPrefixes ? { from: from?.slice(2), to: to?.slice(2) } : { from, to };
}

/** Git quotes unusual names as C would, with UTF-8 bytes in octal. */
function unquoted(name: string): string {
  if (!/^".*"$/.test(name)) return name;
  const escapes: Record<string, string> = { t: '\t', n: '\n' };
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
